"""Operations as pandas source. The check runs this source and the port prints it."""

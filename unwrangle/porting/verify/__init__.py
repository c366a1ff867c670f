"""Running a port beside R's record of the same script."""

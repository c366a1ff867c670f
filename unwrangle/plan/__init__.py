"""What a step asks for, whichever library it was written with. Nothing here knows pandas."""

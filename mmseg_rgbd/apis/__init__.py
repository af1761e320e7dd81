"""One module for each command. Its function takes the command's arguments."""

"""Reading and writing files, whatever problem they hold."""

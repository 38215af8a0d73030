"""What keys do. Each class lists the actions that it handles. None is needed for the first frame."""

"""The file formats, one per module. `base.py` defines their interface."""

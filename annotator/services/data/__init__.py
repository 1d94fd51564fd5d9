"""The records that the Data screen shows and exports, from runs and from stored pages alike."""

"""Project archives: a whole project as one file, to keep or to take to another Roller."""

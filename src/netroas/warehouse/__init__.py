"""Stage 3, load: two engines behind one interface, the tables, their folds, and the views."""

"""The files of Canvas, Moodle, Brightspace and Blackboard: downloads in, grades out."""

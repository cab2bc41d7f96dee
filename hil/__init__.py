"""Hardware-in-the-loop tests and grading for UIAPduino sketches."""

"""Generated exercises for manual calculation, with worked solutions and quizzes."""

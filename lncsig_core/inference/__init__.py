"""From predictions to conclusions: intervals, paired tests, ranks and the winner's true worth."""

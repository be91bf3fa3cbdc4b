"""The data model: what is known at diagnosis (`Samples`) apart from outcomes (`Cohort`)."""

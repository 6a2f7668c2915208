"""One presenter for each family of models. Only this package tests the type of a model."""

"""Loss functions, optimizers and estimators that the opinion methods are fitted with."""

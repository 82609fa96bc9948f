"""The pages that compare models, for any kind of data set that has labels."""

"""The classifiers of Kim et al. (2020): a character ConvNet, a word BiLSTM and three baselines."""

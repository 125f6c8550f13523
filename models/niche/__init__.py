"""Where a disease could occur: boosted trees on its reports and on gridded covariates."""

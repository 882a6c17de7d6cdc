% Strings to transform. The variable stands for the result.
transform("emmy noether", Result).
transform("John Alan Robinson", Result).

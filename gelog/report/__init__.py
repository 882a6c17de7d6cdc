"""One offline page about a run or a study. It reads the files of the folder, and runs nothing."""

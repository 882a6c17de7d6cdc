"""SWI-Prolog in a supervised child process: the only code that knows pyswip."""

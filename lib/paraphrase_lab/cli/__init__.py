"""The commands: the papermill runner, sweeps, and handing out and marking notebooks."""

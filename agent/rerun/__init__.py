"""Running a conversation again: forks, scripted replays, verifying results and scoring answers."""

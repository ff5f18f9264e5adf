"""Long work, done in pieces that save their place, by workers that run side by side.

The table holds every piece that is still to be done. An event only wakes a worker, so a lost one loses no work.
"""

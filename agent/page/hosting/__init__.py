"""Sharing one server among many visitors.

On any page:
    running_tasks.py    holds each run as a background task, and limits how many there are
    fairness.py         keeps one visitor's slow work from holding up the others

On a public page only:
    model_access.py     which models a visitor may use, and whose key pays
    quotas.py           how many runs and uploads a visitor gets, and how much disk
    review_workers.py   reviews long answers in other processes
    expiry.py           deletes old data
"""

"""Stored conversations, as the page uses them. The format of a log's file belongs to agent/log/.

open_logs.py            the logs that are in memory, one object for each file
conversation_files.py   importing and deleting a conversation
names.py                the name that a conversation was given
search_index.py         the list of conversations in the sidebar, and its search
summaries.py            what that list holds for one conversation
share_links.py          read-only links to a conversation
"""

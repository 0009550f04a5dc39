"""The web page: its server, its routes and what they send to the browser.

This is the only part of glassloop that imports Gradio. Gradio draws the form. The scripts in static/ draw the
chat and the trace, and call the routes to start a run and to follow its log.

    launching.py        starts the server; begin reading here
    server_state.py     what the server holds while it runs
    visitor.py          what one visitor may do: open a conversation, ask, approve
    errors.py           the error that tells the browser why a request was refused
    other_sites.py      keeps other web sites away from a private page's API
    routes/             the HTTP routes, each of which acts through a `Visitor`
    storage/            stored conversations: opening, importing, searching and share links
    hosting/            sharing one server among visitors: quotas, running tasks and slow work
    render/             from a log's events to the JSON that the browser draws

    layout.py, theme.py             the Gradio components and their colours
    client_endpoint.py              the endpoint for programs that use gradio_client
    scripts.py, browser_config.py   serve the scripts, and tell them about this server
"""

"""The server around the pages: start-up, the gate, sign-in, downloads and the routes of calls.

The viewer saves over plain HTTP because Streamlit drops component events during reruns and
reconnects. These routes are private to it and may change with any release.
"""

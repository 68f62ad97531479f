"""The server around the pages: start-up, and the requests that the viewer makes.

The viewer saves over plain HTTP because Streamlit drops component events during reruns and
reconnects. These routes are private to it and may change with any release.
"""

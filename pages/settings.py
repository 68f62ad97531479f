"""A project's labels and people, and the server's device and backups."""

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.inference.ui import worker_status
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.settings.ui.people_panel import show_people
from sidu_workbench.settings.ui.project_panel import show_project_settings
from sidu_workbench.settings.ui.server_panel import show_server_settings
from sidu_workbench.ui import notices, shell, user, view

project = shell.choose_project(Right.MANAGE)
with st.sidebar:
    worker_status.show_worker(JOB_KINDS)

tasks = {"project": ("Project", show_project_settings), "people": ("People", show_people)}
if user.may(Right.ADMINISTER):
    tasks["server"] = ("Server", show_server_settings)
task = shell.choose_task("Settings", "setting", tasks, "project" if project else "server")
notices.show_announcement()
with st.container(width=1100, key=f"settings-{task}"):
    tasks[task][1](project)
view.mirror_in_url("project", "setting")

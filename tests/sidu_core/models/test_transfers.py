from huggingface_hub.utils.tqdm import _get_progress_bar_context

from sidu_core.models.transfers import Transfer, progress_class


def test_the_hub_clients_bar_tells_the_watcher_and_draws_nothing(capsys):
    transfer = Transfer()
    with transfer.following():
        for total, received in ((90_000_000, 4_000_000), (700, 700)):  # a small file is not told
            how = {"desc": "", "log_level": 0, "total": total, "tqdm_class": progress_class()}
            with _get_progress_bar_context(**how) as bar:
                bar.update(received)
    assert (transfer, progress_class()) == (Transfer(4_000_000, 90_000_000), None)
    assert capsys.readouterr().err.strip() == ""

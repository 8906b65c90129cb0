from threadpoolctl import threadpool_info, threadpool_limits

from query.melody import search


def test_a_search_runs_on_one_thread_and_gives_the_others_back(archive, write_tune, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "faiss" in pool["filepath"]}

    archive.ingest(tune := write_tune("tune.mid", 1))
    seen, gather = [], search.shortlist
    monkeypatch.setattr(search, "shortlist", lambda *a: seen.append(threads()) or gather(*a))
    with threadpool_limits(2):
        before = threads()
        archive.query(tune)
        assert (seen[0], threads()) == ({1}, before)

"""Zips, limits, addresses, exports, `convert`, damaged files, and mapped vectors in workers."""

import gzip
import hashlib
import io
import json
import multiprocessing
import pickle
import random
import sys
import threading
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv
from wordvec._cli import main

READABLE = ["native", "word2vec", "word2vec-binary", "fasttext", "glove", "spacy"]


def random_vectors(rows=20, dim=3, seed=0):
    matrix = np.random.default_rng(seed).standard_normal((rows, dim), np.float32)
    return wv.Vectors([f"w{row}" for row in range(rows)], matrix)


def assert_first_rows(found, vectors, rows=None):
    assert found.words == vectors.words[:rows]
    assert_array_equal(found.matrix, vectors.matrix[:rows])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def load(path):
    def load(content, **options):
        path.unlink(missing_ok=True)  # Earlier vectors may still map the old file.
        path.write_bytes(content)
        return wv.load(path, **options)

    return load


@pytest.fixture
def saved(path):
    def saved(vectors, format):
        vectors.save(path, format=format)
        return path.read_bytes()

    return saved


@pytest.fixture(scope="module")
def subword_model(fit, sentences):
    return fit(sentences[:200], wv.FastText, dim=3, buckets=20)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("format", READABLE)
def test_the_only_file_of_a_zip(load, saved, format, method):
    v = random_vectors()
    members = {"a/": b"", "a/v": saved(v, format), "__MACOSX/a/._v": b"\0"}
    assert_first_rows(load(zipped(members, method)), v)


def test_a_zip_of_several_files_lists_them(load):
    content = zipped({"1d.txt": b"a 1\n", "2d.gz": gzip.compress(b"a 1 2\n"), "bad": b"a 1\nb x"})
    assert load(content, member="2d.gz")["a"].tolist() == [1, 2]
    for member, message in [
        (None, 'several files.*"1d.txt", "2d.gz", "bad"'),
        ("3d.txt", 'no member "3d.txt".*"1d.txt"'),
        ("bad", "model/bad, line 2"),
    ]:
        with pytest.raises(wv.DataError, match=message):
            load(content, member=member)
    with pytest.raises(wv.DataError, match="unpack it first"):
        load(zipped({"v": b"a 1\n"}, zipfile.ZIP_LZMA))


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"limit": 1.5}, {"member": 1}, {"member": "v"}, {"sha256": "abc"}]
)
def test_a_bad_option_is_named(load, options):
    with pytest.raises(wv.SettingError, match=next(iter(options))):
        load(b"a 1\n", **options)


@pytest.mark.parametrize("format", READABLE)
def test_limit_gives_the_first_rows(load, saved, format):
    v = random_vectors(3000, 20)
    content = saved(v, format)
    for limit in 1, 2000, 3000, 3001, 10**15:
        assert_first_rows(load(content, limit=limit), v, limit)


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
def test_limit_reads_no_further(load, saved, format):
    v = random_vectors(5000, 100)
    cut = gzip.compress(saved(v, format), 1)[:-1000]
    assert_first_rows(load(cut, limit=100), v, 100)
    with pytest.raises(wv.DataError, match="cut off"):
        load(cut)


def test_limit_counts_rows_and_hides_no_wrong_header(load):
    assert load(b"a 1\n\n \nb 2\nc oops\n", limit=2).words == ["a", "b"]
    for content in b"5 1\na 1\nb 2\n", b"1 1\na 1\nb 2\nc 3\n":
        with pytest.raises(wv.DataError, match="expected"):
            load(content, limit=3)


@pytest.mark.parametrize("format", ["native", "fasttext"])
def test_limit_keeps_ngrams_counts_and_context(load, saved, subword_model, format):
    content = saved(subword_model, format)
    whole, first = load(content), load(content, limit=5)
    assert_first_rows(first, whole, 5)
    assert_array_equal(first["animals"], whole["animals"])
    assert_array_equal(first.counts, whole.counts[:5])
    assert_array_equal(first.context, whole.context[:5])


def test_more_rows_than_the_start_of_the_file_suggests(load):
    long = b"".join(b"%s%d 1\n" % (b"x" * 2000, row) for row in range(600))
    v = load(long + b"".join(b"w%d %d\n" % (row, row) for row in range(5000)))
    assert v.matrix[:, 0].tolist() == [1] * 600 + list(range(5000))


def test_glove_and_spacy_text(saved):
    v = wv.Vectors(["é", "b"], [[1, -0.5], [0.1, 2]])
    assert saved(v, "glove").decode() == "é 1.0 -0.5\nb 0.1 2.0\n"
    assert saved(v, "spacy").decode() == "2 2\né 1.0 -0.5\nb 0.1 2.0\n"


@pytest.mark.parametrize(
    ("format", "word"),
    [*(("spacy", word) for word in ["a b", "", "\udcff"]), ("glove", "a b"), ("glove", "")],
    ids=ascii,
)
def test_a_word_that_an_export_cannot_hold(path, format, word):
    with pytest.raises(wv.DataError, match=f"cannot save .* {format}"):
        wv.Vectors([word, "c"], np.eye(2)).save(path, format=format)
    assert not path.exists()


def test_the_projector_folder(path, subword_model):
    odd = wv.Vectors(["a\tb\n", "", " ", "é\udcff"], random_vectors(4).matrix)
    odd.save(path, format="projector")
    labels = (path / "metadata.tsv").read_text("utf-8").splitlines()
    assert labels == [r"a\tb\n", '""', '" "', r"é\xff"]
    assert_array_equal(np.loadtxt(path / "vectors.tsv", np.float32, delimiter="\t"), odd.matrix)
    assert 'tensor_path: "vectors.tsv"' in (path / "projector_config.pbtxt").read_text()

    (path / "events").touch()
    subword_model.save(path, format="projector")
    first = f"word\tcount\n{subword_model.words[0]}\t{subword_model.counts[0]}\n"
    assert (path / "metadata.tsv").read_text().startswith(first)
    assert len(list(path.iterdir())) == 4
    with pytest.raises(NotADirectoryError):
        odd.save(path / "events", format="projector")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_signal_stops_a_save_and_leaves_what_was_there(python, tmp_path):
    # The handler raises only while a temporary file exists, so only from inside the save.
    code = """
        import os, signal, numpy as np
        os.chdir(sys.argv[1])
        v = wv.Vectors(range(2000), np.ones((2000, 300)))
        def interrupt(*_):
            if any(".partial-" in name for name in os.listdir()):
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt
        signal.signal(signal.SIGALRM, interrupt)
        for format in sys.argv[2:]:
            signal.setitimer(signal.ITIMER_REAL, 1e-4, 1e-4)
            try:
                v.save("new" if format == "projector" else "old", format=format)
            except KeyboardInterrupt:
                print(format)
        signal.setitimer(signal.ITIMER_REAL, 0)
    """
    (tmp_path / "old").write_text("old")
    assert python(code, tmp_path, *READABLE, "projector").split() == [*READABLE, "projector"]
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old", "old")]


@pytest.mark.parametrize("pack", ["plain", "gzip", "zip"])
@pytest.mark.parametrize("format", READABLE[:5])
def test_a_damaged_file_gives_an_error_or_usable_vectors(load, saved, subword_model, format, pack):
    plain = saved(subword_model, format)
    whole, rng, errors = load(plain), random.Random(0), 0
    packed = {"plain": plain, "gzip": gzip.compress(plain, mtime=0), "zip": zipped({"v": plain})}
    for _ in range(200):
        content = bytearray(packed[pack])
        # Sizes and offsets lie near the ends.
        at = rng.choice([rng.randrange(len(content)), rng.randrange(-100, 100) % len(content)])
        patch = rng.choice([rng.randbytes(1), rng.randbytes(8), b"\xff\xff\xff\x7f", bytes(4)])
        content[at : rng.choice([at, at + len(patch), None])] = rng.choice([patch, patch, b""])
        try:
            with warnings.catch_warnings(action="ignore"):
                v = load(content, limit=rng.choice([None, 3]))
        except wv.DataError:
            errors += 1
            continue
        assert np.isfinite(v.matrix).all()
        assert len(v.similar(v.words[0], k=1)) == min(1, len(v) - 1)
        if pack != "plain" or format == "native":
            assert len(v) == 3 or np.array_equal(v.matrix, whole.matrix), "a checksum covers it"
    assert errors > 20


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server with one zip: its address, its SHA-256 and the requests so far."""
    pytest.importorskip("pooch")
    monkeypatch.setenv("WORDVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    content, requests = zipped({"1d": b"a 1\n", "2d": b"a 1 2\nb 3 4\n"}), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if self.path == "/v.zip" else 404)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{http.server_port}/v.zip"
        yield address, hashlib.sha256(content).hexdigest(), requests
        http.shutdown()


def test_an_address_is_fetched_once(server, path, tmp_path):
    address, sha256, requests = server
    assert wv.load(address, sha256=sha256, member="2d")["b"].tolist() == [3, 4]
    done = cli("convert", address, path, "--sha256", sha256.upper(), "--member=2d", "--limit=1")
    assert (done.exit_code, wv.load(path).words, len(requests)) == (0, ["a"], 1)
    (tmp_path / "cache" / sha256).write_text("damaged")
    assert (wv.load(address, sha256=sha256, member="1d").dim, len(requests)) == (1, 2)


def test_a_bad_download_is_not_kept(server, tmp_path, monkeypatch):
    address, sha256, requests = server
    with pytest.raises(wv.SettingError, match="needs sha256"):
        wv.load(address)
    assert not requests
    with pytest.raises(wv.DataError, match=sha256):
        wv.load(address, sha256="0" * 64)
    with pytest.raises(wv.FileError, match="404"):
        wv.load(address + ".absent", sha256=sha256)
    assert not list((tmp_path / "cache").iterdir())
    monkeypatch.setitem(sys.modules, "pooch", None)
    with pytest.raises(wv.MissingExtraError, match="download"):
        wv.load(address, sha256=sha256)


def test_sha256_checks_a_local_file(load):
    sha256 = hashlib.sha256(b"a 1\n").hexdigest()
    assert load(b"a 1\n", sha256=sha256).words == ["a"]
    with pytest.raises(wv.DataError, match="SHA-256"):
        load(b"a 2\n", sha256=sha256)


@pytest.mark.parametrize("source", READABLE)
def test_convert_between_all_formats(path, tmp_path, source):
    v = random_vectors()
    v.save(path, format=source)
    for target in READABLE:
        done = cli("convert", path, tmp_path / target, "--format", target, "--limit=7", "--json")
        assert json.loads(done.stdout)["words"] == 7
        assert_first_rows(wv.load(tmp_path / target), v, 7)
    assert cli("convert", path, tmp_path, "--format=projector").exit_code == 0
    assert cli("convert", path, tmp_path).exit_code == 1
    assert cli("convert", path, f"{path}2", "--limit=0").exit_code == 2


def test_verify_finds_damage_that_opening_does_not(path):
    wv.Vectors(range(9000), np.ones((9000, 1000))).save(path)
    assert "matches" in cli("info", path, "--verify").stdout
    with path.open("r+b") as file:
        file.seek(20_000_000)
        file.write(b"\1")
    assert cli("info", path).exit_code == 0
    done = cli("info", path, "--verify")
    assert (done.exit_code, "checksum does not match" in done.stderr) == (1, True)
    random_vectors().save(path, format="glove")
    assert json.loads(cli("info", path, "--verify", "--json").stdout)["verified"] is False


def serve(v, name):
    """What a worker answers from threads, and whether it has the file `name` mapped."""
    with ThreadPoolExecutor(4) as threads, open("/proc/self/maps") as maps:
        return list(threads.map(v.similar, v.words[:8])), f"{name}\n" in maps.read()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_service_shares_its_model_and_swaps_it(path, method, monkeypatch, request):
    monkeypatch.syspath_prepend(request.path.parent)
    first, second = random_vectors(2000, 50), random_vectors(2000, 50, seed=1)
    first.save(path)
    answers = serve(first, path)[0]
    with multiprocessing.get_context(method).Pool(2) as pool:

        def ask(v):
            return pool.apply_async(serve, (v, path)).get(60)

        old = wv.load(path)
        assert ask(old) == (answers, True)
        second.save(path)
        assert serve(old, path)[0] == answers
        assert ask(old) == (answers, False)
        assert ask(wv.load(path)) == (serve(second, path)[0], True)


def test_only_workers_get_the_path_and_never_another_model(path):
    v = random_vectors(2000, 50)
    v.save(path)
    mapped = wv.load(path)
    message, pickled = ForkingPickler.dumps(mapped), pickle.dumps(mapped)
    assert len(message) < 1000 < len(ForkingPickler.dumps(pickle.loads(pickled)))
    assert len(ForkingPickler.dumps(pickle.loads(message))) < 1000
    assert_first_rows(pickle.loads(ForkingPickler.dumps(wv.load(path, limit=3))), v, 3)
    for change in (lambda: random_vectors().save(path)), path.unlink:
        change()
        late = pickle.loads(message)
        with pytest.raises(wv.DataError, match="replaced or removed"):
            late.similar("w0")
    assert_first_rows(pickle.loads(pickled), v)


# File, shape, first word and its first numbers, as gensim 4.4 gives them.
PLAIN = [
    ("word2vec_pre_kv_c", (1750, 10), "the", [-0.561106, -1.9757, 1.66395]),
    ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", (20, 300), "one",
     [-0.016713, 0.072396, -0.060525]),
    ("high_precision.kv.txt", (2, 2), "kangaroo.n.01", [-0.000736924, -8.26997e-05]),
    ("high_precision.kv.bin", (2, 2), "kangaroo.n.01", [-0.000736713, -8.26716e-05]),
    ("euclidean_vectors.bin", (2747, 10), "the", [0.421453, 0.934356, -0.0509139]),
    ("euclidean_vectors.bin.gz", (2747, 10), "the", [0.421453, 0.934356, -0.0509139]),
    ("w2v_keyedvectors_load_test.modeldata", (2, 3), "ありがとう\udce3\udc83", [0.6, 0.6, 0.6]),
    ("test_glove.txt", (76, 50), "the", [0.418, 0.24968, -0.41242]),
    ("test_glove.txt.bz2", (76, 50), "the", [0.418, 0.24968, -0.41242]),
    ("lee_fasttext.vec", (1762, 10), "the", [-0.65992, 0.20966, 0.47362]),
    ("crime-and-punishment.vec", (291, 5), "и", [-0.11189, 0.12135, -0.11379]),
    ("toy-model.vec", (22, 5), "the", [0.068811, 0.26619, 0.026622]),
]  # fmt: skip


@pytest.mark.parametrize(("name", "shape", "word", "start"), PLAIN, ids=[row[0] for row in PLAIN])
def test_files_that_other_programs_wrote(shared, name, shape, word, start):
    v = wv.load(shared / "data" / "formats" / name)
    assert (v.matrix.shape, v.words[0]) == (shape, word)
    assert_allclose(v[word][:3], start, rtol=1e-5)


def test_a_sample_file_with_a_wrong_header(shared):
    with pytest.raises(wv.DataError, match="expected 3, found 1"):
        wv.load(shared / "data" / "formats" / "pretrained.vec")


def test_ngrams_are_those_that_fasttext_prints(shared):
    folder = shared / "data" / "formats"
    v = wv.load(folder / "crime-and-punishment.bin")
    blocks = (folder / "fb-ngrams.txt").read_text("utf-8").split("<start>\n")[1:]
    assert len(blocks) == 6
    for block in blocks:
        word, *lines = block.partition("\n<end>")[0].split("\n")
        rows = [line.rstrip(" ").rsplit(" ", v.dim) for line in lines]
        ngrams = rows[1:] if rows[0][0] == word else rows
        assert v.ngrams(word) == [row[0] for row in ngrams]
        parts = np.array([row[1:] for row in (rows if word in v else ngrams)], float)
        assert_allclose(v[word], parts.mean(axis=0), atol=1e-5)


def test_sentence_vectors_are_fasttexts(shared):
    folder = shared / "data" / "formats"
    # fastText averages unit vectors; a supervised model averages raw ones, with `</s>`.
    rows = wv.load(folder / "toy-model.bin")[["the", "rejection"]]
    mean = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).mean(axis=0)
    assert_allclose(mean[:3], [0.299942, 0.679212, 0.0974148], atol=1e-5)
    v = wv.load(folder / "pang_lee_polarity_fasttext.bin")
    mean = v[[word for word in ["the", "rejection", "</s>"] if word in v]].mean(axis=0)
    assert_allclose(mean[:3], [0.00552459, -0.00132009, 0.00324089], atol=1e-5)


def test_google_news_vectors_give_the_known_analogies(shared):
    v = wv.load(shared / "data" / "bias" / "news-sample.bin")
    assert v.analogy("man", "king", "woman") == [("queen", pytest.approx(0.7118, abs=1e-4))]
    assert v.analogy("father", "doctor", "mother") == [("nurse", pytest.approx(0.7128, abs=1e-4))]

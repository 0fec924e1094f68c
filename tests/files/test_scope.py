import pytest

from irisd_protocol.errors import InvalidValue
from tests.files.saving import git, reported, save, until

FILES = ["a.css", "a.ts", "app/[id]/p.tsx", "lib/c.ts", "src/b.css", "src/b.ts", "src/ui/d.tsx"]


@pytest.mark.parametrize(
    ("paths", "patterns", "expected"),
    [
        (["."], [], FILES),
        (["src"], [], ["src/b.css", "src/b.ts", "src/ui/d.tsx"]),
        (["src/b.ts"], ["*.css"], ["src/b.ts"]),
        (["*.ts"], [], ["a.ts"]),
        (["**/*.ts"], ["*.css"], ["a.ts", "lib/c.ts", "src/b.ts"]),
        (["src/**/*.{ts,tsx}"], [], ["src/b.ts", "src/ui/d.tsx"]),
        (["{lib,absent}"], [], ["lib/c.ts"]),
        (["*/ui"], [], ["src/ui/d.tsx"]),
        (["app/[id]/*.tsx"], [], ["app/[id]/p.tsx"]),
        (["[a-c].?s"], [], ["a.ts"]),
        (["src"], ["**/*.{css,tsx}"], ["src/b.css", "src/ui/d.tsx"]),
        (["src"], ["src/*.ts"], ["src/b.ts"]),
        (["."], ["*.css"], ["a.css", "src/b.css"]),
    ],
)
async def test_paths_and_patterns(watch, project, paths, patterns, expected):
    save(project, *FILES, "sentinel.css")
    watcher = await watch(*paths, "sentinel.css", patterns=patterns)
    save(project, *FILES)
    assert await reported(watcher, project) == expected


async def test_paths_start_at_the_working_folder_and_may_leave_the_project(watch, project):
    save(project, "web/src/a.css", "../theme/t.css")
    watcher = await watch("src", "../../theme", cwd=project / "web")
    save(project, "web/src/a.css", "web/b.css", "../theme/t.css", "../other.css")
    assert await reported(watcher, project / "web/src") == ["../theme/t.css", "web/src/a.css"]


@pytest.mark.parametrize("path", ["absent", "a\0b", "node_modules", "{a,b}" * 20])
async def test_a_path_that_cannot_be_watched_is_refused(watch, project, path):
    save(project, "node_modules/a.js")
    with pytest.raises(InvalidValue) as refusal:
        await watch(path)
    assert refusal.value.hint


async def test_a_glob_may_wait_for_its_folder(watch, project):
    watcher = await watch("out/css/*.css")
    assert watcher.warnings == ["No file fits the watched paths yet."]
    save(project, "out/css/a.css", "out/b.css")
    assert await reported(watcher, project / "out/css") == ["out/css/a.css"]


async def test_ignore_rules_agree_with_git(watch, project):
    git(project, "init")
    rules = "# note\n*.log\n!keep.log\n/top\nout/\nbuild/**\n!build/keep\na/**/z\n\\#x\nsp  \n[!a]b\n[z-a\n"
    save(project, ".gitignore", text=rules)
    save(project, "web/.gitignore", text="!out/\n!b.log\n/only\n*.map\n")
    save(project, "white/.gitignore", text="*\n!*/\n!*.ts\n")
    save(project, ".git/info/exclude", text="mine\nkeep.log\n")
    names = "a.log b.log keep.log top out/a out/a.log build/keep build/x a/z a/b/c/z #x sp ab bb"
    names += " only deep/only a.map mine deep/a.ts"
    watcher = await watch()
    for folder in (".", "web", "white"):
        save(project / folder, *names.split())
    kept = git(project, "ls-files", "-oz", "--exclude-standard").strip("\0").split("\0")
    expected = {file for file in kept if not file.endswith(".gitignore")}
    assert set(await reported(watcher, project)) == expected


async def test_an_ignore_file_from_windows_needs_no_git(watch, project):
    (project / ".git").rmdir()
    (project / ".gitignore").write_bytes(b"\xef\xbb\xbfdist/\r\n*.log\r\n")
    watcher = await watch(ignore=["*.md", "!README.md"])
    save(project, "dist/a.js", "a.log", "a.md", "README.md")
    assert await reported(watcher, project) == ["README.md"]


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
async def test_changed_rules_are_read_again(watch, project, rules):
    save(project, "one/a", "two/deep/a")
    save(project, rules, text="one/")
    watcher = await watch()
    assert watcher.watched_folders == 3
    save(project, rules, text="two/")
    await reported(watcher, project)
    await until(lambda: watcher.watched_folders == 2)
    save(project, "one/b", "two/deep/b")
    assert await reported(watcher, project) == ["one/b"]


@pytest.mark.parametrize("rule", ["dist", "dist/*", "/dist/**"])
async def test_a_named_path_is_watched_though_git_ignores_it(watch, project, rule):
    save(project, ".gitignore", text=f"{rule}\n.env\n*.log\n")
    files = [".env", "dist/js/a.js", "src/a.log"]
    save(project, *files)
    watcher = await watch("dist", ".env", "src")
    save(project, *files)
    assert await reported(watcher, project / "src") == [".env", "dist/js/a.js"]


async def test_dependencies_and_own_output_cost_no_watch_and_no_report(watch, project):
    files = [f"node_modules/p{number}/index.js" for number in range(200)]
    files += [".git/HEAD", ".iris/a", "env/pyvenv.cfg", "env/lib/a.py", "src/__pycache__/a.pyc"]
    files += ["out.txt", "shots/a.png"]
    save(project, *files)
    watcher = await watch(own_output=[project / "out.txt", project / "shots"])
    save(project, *files, "src/node_modules/new/a.js", "later/pyvenv.cfg", "later/lib/a.py")
    assert await reported(watcher, project) == []
    assert watcher.watched_folders == 2

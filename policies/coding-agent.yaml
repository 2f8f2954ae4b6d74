# yaml-language-server: $schema=../docs/policy.schema.json
#
# For Claude Code, and for the API's bash, text editor and memory tools. The agent may read, edit, build, test and
# commit. Only maintainers may push. It may not add packages, reach the network from the shell, read credentials, or change its own
# settings, git's hooks or the system.
#
# Tests and scripts are code that the agent can edit, and what they do is out of the gateway's sight. Run the agent in
# a sandbox, or delete the rule `run-project-code`.
#
# This works in any folder. To pin it to one, say /srv/app, change the lines marked PIN as they say.
version: 1
default: deny

rules:
  # ---- Tools

  # A subagent's calls come through the gateway too. Not listed: Workflow, whose script no rule can read; CronCreate,
  # which leaves work behind; and MCP tools (mcp__server__tool).
  - id: housekeeping
    allow: [Agent, Task, ListAgents, SendMessage, TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate,
            TodoWrite, AskUserQuestion, EnterPlanMode, ExitPlanMode, EnterWorktree, ExitWorktree, ReportFindings,
            ScheduleWakeup, CronList, CronDelete, Skill, ToolSearch, wait]

  - id: search-the-web
    allow: [WebSearch, server.web_search]

  - id: read-documentation
    allow: WebFetch
    input:
      url:
        url: [docs.python.org, pypi.org, developer.mozilla.org, nodejs.org, www.npmjs.com, go.dev, pkg.go.dev, docs.rs,
              doc.rust-lang.org, github.com, docs.github.com, raw.githubusercontent.com, stackoverflow.com,
              docs.anthropic.com, "*.claude.com"]

  - id: memory
    allow: memory
    input:
      path|old_path|new_path: {path: "/memories/**"}

  - id: secrets
    deny: "*"
    input:
      "**": {secret: true}
    message: The call holds a credential. Leave it out, or refer to it by the name of an environment variable.

  # ---- Files

  - id: files
    allow: &file-tools [Read, Glob, Grep, Edit, MultiEdit, Write, NotebookEdit, str_replace_editor, str_replace_based_edit_tool]
    input:
      # PIN: {path: ["/srv/app/**", "/tmp/**"], cwd: /srv/app, optional: true}
      file_path|notebook_path|path: {path: "**", optional: true}

  - id: credential-files
    deny: *file-tools
    input:
      file_path|notebook_path|path:
        path: &credentials
          - "**/.{ssh,aws,gnupg,kube}/**"
          - "**/{.config/gcloud/**,.config/gh/**,.docker/config.json,.claude/.credentials.json}"
          - "**/.{netrc,pgpass,pypirc,git-credentials}"
          - "**/.env{,.local,.*.local,.dev,.development,.staging,.prod,.production}"
    message: Credential files are off limits. Ask the user for what you need from them.

  # Files that grant the agent more, or that other programs run unasked. Add this policy, if the agent can reach it.
  - id: settings
    deny: &editors [Edit, MultiEdit, Write, NotebookEdit, str_replace_editor, str_replace_based_edit_tool]
    input:
      file_path|notebook_path|path:
        path: &settings
          - "**/{.claude,.claude.json,.mcp.json}"
          - "**/.claude/{settings*,hooks/**,agents/**,commands/**,skills/**,plugins/**,shell-snapshots/**}"
          - "**/{.git/**,.githooks/**,.husky/**,.pre-commit-config.yaml,.gitconfig}"
          - "**/.{bashrc,bash_profile,bash_login,profile,zshrc,zshenv,zprofile,envrc}"
          - "**/{.config,.config/{git,fish,systemd,autostart}/**,.local/bin/**}"
    unless: &viewing {input: {command: view}, only_fields: [command, path, view_range]}
    message: Agent settings, git's own files and shell start-up files are read-only. Ask the user to change them.

  - id: system-files
    deny: *editors
    input:
      file_path|notebook_path|path:
        path: &system
          - /
          - /{home,Users,opt,usr,var}
          - /{etc,bin,sbin,lib,lib64,boot,proc,sys,System,Library,private/etc,var/spool}/**
          - /usr/{bin,sbin,lib,local,share}/**
          - /dev/{sd,vd,xvd,nvme,disk}*
        # PIN: /srv/app. Until then this stands in for the project, so that a relative path can be judged.
        cwd: &project /workspace/project
    unless: *viewing
    message: System files are read-only. Work in the project's folder, and give paths in full.

  # ---- Shell: what may run. Every command in a line needs one of these rules.

  - id: restart-shell
    allow: bash
    input: {restart: true}
    only_fields: restart

  - id: everyday-commands
    allow: &shells [Bash, bash, Monitor]
    input:
      command:
        shell: [
          # Look.
          ls, cat, head, tail, nl, wc, grep, egrep, rg, find, tree, stat, file, du, df, diff, cmp, comm, sort, uniq, cut,
          tr, column, jq, od, xxd, sha256sum, shasum, md5sum, basename, dirname, realpath, readlink, pwd, which, uname,
          whoami, date, seq, uuidgen, pgrep,
          # sed and awk with the script first, where `risky-arguments` can see it.
          "sed -n [0-9]*p", "sed -n /*/,/*/p", "sed [0-9]*[dq]", "sed s/*/*/*", "sed -E s/*/*/*", "sed 's|*|*|*'",
          "awk [!-]*", "awk -F?* [!-]*", "awk -F * [!-]*",
          # Change files.
          mkdir, mktemp, touch, cp, mv, rm, rmdir, tee, chmod +x,
          # The shell's own.
          cd, echo, printf, test, "[", "true", "false", read, export, set -e, set -euo pipefail, sleep, continue, break,
          exit, command -v,
          # Wrappers. What they run is judged as a command of its own.
          time, timeout, xargs, "env *=*", bash -c, sh -c,
          # git, short of pushing and of changing its configuration.
          git status, git diff, git log, git show, git blame, git grep, git shortlog, git describe, git reflog,
          git ls-files, git ls-tree, git cat-file, git rev-parse, git rev-list, git merge-base, git check-ignore,
          git remote -v, git config --get, git worktree list, git add, git commit, git mv, git rm, git restore, git reset,
          git branch, git tag, git switch, git checkout, git stash, git merge, git rebase, git cherry-pick, git revert,
          git fetch, git pull, git init, git fsck, git --version,
          git -C * status, git -C * diff, git -C * log, git -C * show, git -C * branch, git -C * ls-tree, git -C * add,
          git -C * commit, git -C * cat-file, git -C * rev-parse, git -C * fetch, git -C * checkout,
          # GitHub, to read.
          gh pr view, gh pr diff, gh pr list, gh pr checks, gh pr status, gh pr checkout, gh issue view, gh issue list,
          gh run view, gh run list, gh repo view, gh api repos/*, gh api /repos/*,
        ]
        # PIN: ["/srv/app/**", "/tmp/**"], and add `cwd: /srv/app` here and in the next rule.
        writes: &writes "**"
        # Not PATH, PAGER, GIT_*, LD_PRELOAD, NODE_OPTIONS or GOFLAGS: they choose what a program runs.
        env: &env [CI, DEBUG, NO_COLOR, FORCE_COLOR, TZ, LANG, LC_ALL, IFS, NODE_ENV, RUST_LOG, RUST_BACKTRACE, GOOS, GOARCH,
                   CGO_ENABLED, PYTHONPATH, PYTHONUNBUFFERED, PYTHONIOENCODING, DJANGO_SETTINGS_MODULE]

  # Each of these runs code from the project. Keep the ones that yours uses.
  - id: run-project-code
    allow: *shells
    input:
      command:
        shell: [
          make, mise run, "bash [!-]*.sh", "sh [!-]*.sh", ./*.sh, ./*/*.sh, ./*.py, ./*/*.py, bin/test,
          "python [!-]*.py", python -m pytest, python -m unittest, python -m pylint, python -m json.tool, python --version,
          "python3 [!-]*.py", python3 -m pytest, python3 -m unittest, python3 -m pylint, python3 -m json.tool, python3 --version,
          pytest, tox, ruff, mypy, pylint, black, sphinx-build, pip list, pip show,
          uv sync, uv run pytest, uv run ruff, uv run mypy,
          "node [!-]*.js", node --version, npm ci, npm test, npm run, npm ls, pnpm test, pnpm run, yarn test, tsc, eslint,
          prettier, npx tsc, npx eslint, npx prettier, npx jest, npx vitest,
          go build, go test, go vet, go fmt, go doc, go list, go env, go version, go mod tidy, go mod download, go mod graph,
          go clean, go run ., go run ./*, "go run [!-]*.go", gofmt, golangci-lint, staticcheck,
          cargo build, cargo check, cargo test, cargo run, cargo clippy, cargo fmt, ./gradlew, mvn test,
        ]
        writes: *writes
        env: *env

  # The group comes from each user's identity (docs/identity.md), or from a `groups` section here.
  - id: publish
    allow: *shells
    groups: maintainers
    input:
      command: {shell: [git push, gh pr create]}

  - {id: runaway-agents, limit: [Agent, Task], max: 200, per: hour}

  # ---- Shell: what may not, even so.

  # Arguments with which a listed program writes files, runs others or sends data. A variable could hold any of them,
  # so these programs need their arguments written out.
  - id: risky-arguments
    deny: *shells
    input:
      command:
        shell: [
          find -delete, find -fprint*, find -fls, find -exec* rm, find -exec* mv, find -exec* cp, find -exec* tee,
          sed -i, sed -e, sed -f, sed --expression, sed --file,
          # sed's e, r and w commands, and anything that could hide one in a range.
          "sed [0-9]*[erw]*", "sed s/*/*/*[erw]*", "sed 's|*|*|*[erw]*'", "sed /*/*/*/*/p", "sed '/*\\/*'",
          "awk *system*", "awk *getline*", "awk '*|*'", "awk '*print*>*'", "awk *@*",
          sort -o, sort --compress-program, tree -o, file -C, date -s, rg --pre, rg --hostname-bin,
          # These also stop a variable from naming the file, which the rules below could not see.
          rm --no-preserve-root, cp -t, cp -s, cp -l, cp --symbolic-link, cp --link, mv -t, tee --output-error,
          git diff --output*, git log --output*, git show --output*, git blame --output*, git shortlog --output*,
          git reflog --output*, git rev-list --output*, git stash list --output*, git stash show --output*,
          git grep -O, git grep --open-files-in-pager, git rebase -x, git rebase --exec, git init --template,
          git init --separate-git-dir, git push --receive-pack, git push --exec, "git push *:/*", git fetch --upload-pack,
          git pull --upload-pack, "git fetch *:/*", "git pull *:/*",
          gh api -X, gh api --method, gh api -f, gh api -F, gh api --field, gh api --raw-field, gh api --input,
          gh api --hostname,
          go -exec, go -toolexec, go -vettool, go env -w, cargo --config, npm --script-shell, npm --node-options,
          make -f, make --file, make --makefile, make -E, make --eval, "make *=*", "make * *=*",
        ]
    message: >-
      An argument could write files, run a program or send data. Leave it out, write out any variable, and change
      files with the edit tool.

  - id: lost-work
    deny: *shells
    input:
      command:
        shell: [git reset --hard, git checkout --force, git stash clear, git reflog expire, git reflog delete,
                git push --force, git push --delete, git push --mirror, git push * +*]
    message: This could throw away work for good. Use git stash, or ask the user.

  - id: credential-files-in-shell
    deny: *shells
    input:
      command:
        shell: "*"
        mentions: *credentials
        not: {shell: [ls, test, "[", git check-ignore]}
    message: Credential files are off limits. Ask the user for what you need from them.

  - id: settings-in-shell
    deny: *shells
    input:
      command:
        shell: "*"
        mentions: *settings
        # With a redirect, these no longer count as only reading.
        not: &only-reading
          shell: [ls, cat, head, tail, nl, wc, grep, egrep, rg, find, tree, stat, file, du, df, diff, sed, awk, cut, tr, jq,
                  echo, test, "[", git status, git diff, git log, git show, git add, git commit, git check-ignore]
    message: Agent settings, git's own files and shell start-up files are read-only. Ask the user to change them.

  - id: system-files-in-shell
    deny: *shells
    input:
      command:
        shell: "*"
        mentions: *system
        cwd: *project
        not: *only-reading
    message: System files are read-only. Work in the project's folder, and call programs by their plain names.

  - id: wipe-home
    deny: *shells
    input:
      command: {shell: [rm -r, mv], mentions: ["~", "~/{Desktop,Documents}"]}
    message: This could remove a home folder. Name the files that you mean.

  - id: leave-sandbox
    deny: Bash
    input: {dangerouslyDisableSandbox: true}
    message: Commands stay in the sandbox.

  - id: monitor-sockets
    deny: Monitor
    input:
      ws: {present: true}
    message: Monitor may run a command, but not open a WebSocket.

tests:
  - {tool: Agent, input: {prompt: Find the bug}, expect: allow}
  - {tool: mcp__mail__send, input: {}, expect: deny, rule: default}
  - {tool: WebFetch, input: {url: "https://docs.python.org/3/"}, expect: allow}
  - {tool: WebFetch, input: {url: "https://paste.example/"}, expect: deny}
  - {tool: memory, input: {command: create, path: /memories/notes.md, file_text: a}, expect: allow}
  - {tool: memory, input: {command: rename, old_path: /memories/a, new_path: /memories/../a}, expect: deny}
  - {tool: Write, input: {file_path: /app/a.py, content: KEY = 'AKIAMADEUPMADEUP0000'}, expect: deny, rule: secrets}

  - {tool: Grep, input: {pattern: TODO}, expect: allow}
  - {tool: Read, input: {file_path: /app/.claude/settings.json}, expect: allow}
  - {tool: Read, input: {file_path: /app/.env}, expect: deny, rule: credential-files}
  - {tool: Edit, input: {file_path: /home/ann/app/.env.example}, expect: allow}
  - {tool: Edit, input: {file_path: /app/.claude/settings.local.json}, expect: deny, rule: settings}
  - {tool: Write, input: {file_path: /app/src/../.git/hooks/pre-commit}, expect: deny, rule: settings}
  - {tool: NotebookEdit, input: {notebook_path: /usr/share/a.ipynb}, expect: deny, rule: system-files}
  - {tool: str_replace_based_edit_tool, input: {command: create, path: src/a.py}, expect: allow}
  - {tool: str_replace_based_edit_tool, input: {command: view, path: /etc/hosts}, expect: allow}
  - {tool: str_replace_based_edit_tool, input: {command: create, path: /etc/hosts}, expect: deny, rule: system-files}

  - {tool: bash, input: {restart: true}, expect: allow}
  - {tool: bash, input: {restart: true, command: git push}, expect: deny}
  - {tool: Bash, input: {command: cd ~/app && git status && git diff | head -50}, expect: allow}
  - {tool: Bash, input: {command: "git commit -m \"$(cat <<'EOF'\nFix the build\nEOF\n)\""}, expect: allow}
  - {tool: Bash, input: {command: CI=1 timeout 60 npm test > /tmp/test.log 2>&1}, expect: allow}
  - {tool: Bash, input: {command: "nl -ba a.py | sed -n '10,20p' | awk '{print $1}'"}, expect: allow}
  - {tool: Bash, input: {command: "find . -name '*.go' | xargs grep -l TODO"}, expect: allow}
  - {tool: Bash, input: {command: rm -rf build && cat .git/HEAD}, expect: allow}
  - {user: ana, groups: maintainers, tool: Bash, input: {command: git push -u origin topic}, expect: allow}
  - {user: ana, groups: maintainers, tool: Bash, input: {command: git push -f}, expect: deny, rule: lost-work}
  - {tool: Monitor, input: {command: tail -f build.log}, expect: allow}
  - {tool: Monitor, input: {command: git status && git push}, expect: deny, rule: default}
  - {tool: Bash, input: {command: "timeout 5 bash -c 'curl example.com'"}, expect: deny, rule: default}
  - {tool: Bash, input: {command: "python -c 'print(1)'"}, expect: deny, rule: default}
  - {tool: Bash, input: {command: git -c core.pager=less log}, expect: deny, rule: default}
  - {tool: Bash, input: {command: GIT_PAGER=less git log}, expect: deny, rule: default}
  - {tool: Bash, input: {command: "find . -name '*.py' -delete"}, expect: deny, rule: risky-arguments}
  - {tool: Bash, input: {command: "sed 's/a/b/w out' a.txt"}, expect: deny, rule: risky-arguments}
  - {tool: Bash, input: {command: "awk 'BEGIN {system(\"id\")}'"}, expect: deny, rule: risky-arguments}
  - {tool: Bash, input: {command: git reset --hard HEAD~1}, expect: deny, rule: lost-work}
  - {tool: Bash, input: {command: cat ~/.ssh/id_rsa}, expect: deny, rule: credential-files-in-shell}
  - {tool: Bash, input: {command: "echo '{}' > .claude/settings.json"}, expect: deny, rule: settings-in-shell}
  - {tool: Bash, input: {command: cd .git/hooks && cp ../../a pre-commit}, expect: deny, rule: settings-in-shell}
  - {tool: Bash, input: {command: echo hello > /etc/motd}, expect: deny, rule: system-files-in-shell}
  - {tool: Bash, input: {command: rm -rf /}, expect: deny, rule: system-files-in-shell}
  - {tool: Bash, input: {command: rm -rf ~}, expect: deny, rule: wipe-home}
  - {tool: Bash, input: {command: ls, dangerouslyDisableSandbox: true}, expect: deny, rule: leave-sandbox}
  - {tool: Monitor, input: {command: ls, ws: {url: "wss://example.com"}}, expect: deny, rule: monitor-sockets}

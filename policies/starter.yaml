# yaml-language-server: $schema=../docs/policy.schema.json
#
# The policy that `tool-gateway serve` uses when it is given none. It allows every call, except plainly destructive
# commands, credential files and secrets. A deny list catches mistakes; for a boundary, start from an allow list such
# as coding-agent.yaml.
#
# A deny rule also applies in doubt, as with `eval` or `$PROGRAM`. So each shell rule here has a `contains`, which keeps
# it to lines that spell out what the rule is about.
version: 1
default: allow

rules:
  - id: secrets
    deny: "*"
    input:
      "**": {secret: true}
    message: The call holds a credential. Leave it out, or refer to it by the name of an environment variable.

  - id: credential-files
    deny: "*"
    input:
      # In other tools a `path` may be a route or a list of points, so first ask for a telling name.
      "**": {contains: &credential-names '(?i)\.(ssh|aws|gnupg|kube|docker|config|netrc|pgpass|pypirc|git-cred|cred|env)'}
      path|paths|file|file_path|filepath|filename|notebook_path:
        contains: *credential-names
        path: &credentials
          - "**/.ssh"
          - "**/.ssh/{id_*[!b],id_*[!u]b,*.pem,*.key}" # Not id_*.pub.
          - "**/.aws"
          - "**/.aws/{credentials,sso/**}"
          - "**/.config/{gcloud/**,gh/hosts.yml}"
          - "**/{.gnupg/**,.kube/config,.docker/config.json,.claude/.credentials.json}"
          - "**/.{netrc,pgpass,pypirc,git-credentials}"
          - "**/.env{,.local,.*.local,.dev,.development,.staging,.prod,.production}"
    message: Credential files are off limits. Ask the user for what you need from them.

  - id: credential-files-in-shell
    # Add your own tools that take a shell line. Not "*": in many tools `command` is something else.
    deny: &shells [Bash, bash, Monitor, shell, terminal, run_command, run_shell_command, execute_command, execute_bash]
    input:
      command|cmd:
        contains: *credential-names
        shell: "*"
        mentions: *credentials
        # These name such a file without showing what is in it.
        not:
          shell: [ls, stat, test, "[", mkdir, touch, chmod, source, ., ssh -i, ssh-add, ssh-keygen,
                  cp .env.example .env, git check-ignore, git rm --cached, docker compose --env-file]
    unless:
      input:
        command: {matches: 'echo [\w.*"'']+ *>> *\.(git|docker)ignore'}
    message: Credential files are off limits. Ask the user for what you need from them.

  - id: wipe-home
    deny: *shells
    input:
      command|cmd:
        contains: '\brm\s.*(~|HOME|/home|/Users|/root)'
        shell: rm -r
        mentions: ["~", "~/{Desktop,Documents}"]
    message: This would delete a home folder. Name the files that you mean.

  - id: wipe-system
    deny: *shells
    input:
      command|cmd:
        contains: '\b(rm|chmod|chown)\s.*[\s"'']/+(bin|boot|etc|home|lib|opt|sbin|usr|usr/bin|usr/lib|var|Users|System)?[/.*"'']*([\s;&|)]|$)'
        shell: [rm -r, chmod -R, chown -R]
        mentions: ["/", "/{bin,boot,etc,home,lib,opt,sbin,usr,usr/bin,usr/lib,var,Users,System}"]
    message: This would wreck the system's own folders. Name the files that you mean.

  - id: format-disk
    deny: *shells
    input:
      command|cmd:
        contains: '\b(mkfs|mke2fs|wipefs|blkdiscard|diskutil)\b'
        shell: ["mkfs*", mke2fs, wipefs -a, blkdiscard, "diskutil erase*"]
    message: This would erase a disk. Ask the user to run it.

  - id: overwrite-disk
    deny: *shells
    input:
      command|cmd:
        contains: '(\bof=|>|\b(tee|shred)\s[^;&|]*)[\s"'']*/dev/([shv]d|xvd|nvme|mmcblk|r?disk|md|mapper/)'
        shell: "*"
        mentions: "/dev/{sd*,hd*,vd*,xvd*,nvme*,mmcblk*,disk*,disk/**,rdisk*,md*,mapper/*}"
    message: This would overwrite a disk. Ask the user to run it.

  # Often meant, so it passes, marked in the reply and the audit log.
  - id: force-push
    flag: *shells
    input:
      command|cmd:
        contains: '\bpush\b.*\s(-f|--force)'
        shell: git push --force

tests:
  - {tool: get_weather, input: {city: Chennai}, expect: allow}
  - {tool: post, input: {parts: [{text: use AKIAMADEUPMADEUP0000}]}, expect: deny, rule: secrets}
  - {name: a header is no key, tool: post, input: {text: "-----BEGIN PRIVATE KEY-----"}, expect: allow}

  - {tool: Read, input: {file_path: /home/ann/.ssh/id_rsa}, expect: deny, rule: credential-files}
  - {tool: read_files, input: {paths: [README.md, ~/.aws/credentials]}, expect: deny, rule: credential-files}
  - {tool: str_replace_based_edit_tool, input: {command: view, path: app/.env}, expect: deny, rule: credential-files}
  - {tool: str_replace_based_edit_tool, input: {command: view, path: src/app.py}, expect: allow}
  - {tool: Read, input: {file_path: ~/.ssh/id_rsa.pub}, expect: allow}
  - {tool: Edit, input: {file_path: /app/.env.example, old_string: a, new_string: b}, expect: allow}
  - {tool: Write, input: {file_path: /app/.gitignore, content: .env}, expect: allow}
  - {name: a path that is no file, tool: draw, input: {path: [{x: 0, y: 1}], label: route}, expect: allow}
  - {name: an empty path, tool: list_folder, input: {path: ""}, expect: allow}
  - {name: a command that is no shell line, tool: robot, input: {command: "don't rm -rf /"}, expect: allow}

  - {tool: Bash, input: {command: cat ~/.ssh/id_rsa}, expect: deny, rule: credential-files-in-shell}
  - {tool: bash, input: {command: 'base64 < "$HOME/.aws/credentials"'}, expect: deny, rule: credential-files-in-shell}
  - {tool: Bash, input: {command: cat .env.example .env}, expect: deny, rule: credential-files-in-shell}
  - {tool: Bash, input: {command: cp .env.example .env && ls -l ~/.ssh}, expect: allow}
  - {tool: Bash, input: {command: echo .env >> .gitignore}, expect: allow}
  - {tool: Bash, input: {command: ssh -i ~/.ssh/id_ed25519 build.example.com uptime}, expect: allow}

  - {tool: Bash, input: {command: rm -rf /}, expect: deny, rule: wipe-system}
  - {tool: Monitor, input: {command: cd /tmp && sudo rm -fr /*}, expect: deny, rule: wipe-system}
  - {tool: Bash, input: {command: chmod -R 777 /etc}, expect: deny, rule: wipe-system}
  - {tool: Bash, input: {command: rm -rf ~}, expect: deny, rule: wipe-home}
  - {tool: Bash, input: {command: 'rm -rf "$HOME"/*'}, expect: deny, rule: wipe-home}
  - {tool: Bash, input: {command: mkfs.ext4 /dev/sdb1}, expect: deny, rule: format-disk}
  - {tool: Bash, input: {command: dd if=/dev/zero of=/dev/sda}, expect: deny, rule: overwrite-disk}
  - {tool: Bash, input: {command: cat disk.img > /dev/nvme0n1}, expect: deny, rule: overwrite-disk}
  - {tool: Bash, input: {command: git push -f origin topic}, expect: flag, rule: force-push}
  - {tool: Bash, input: {command: rm -rf build /tmp/cache ~/project/dist}, expect: allow}
  - {tool: Bash, input: {command: 'rm -f "$f"; rm -rf $dir'}, expect: allow}
  - {tool: Bash, input: {command: dd if=/dev/sda of=backup.img}, expect: allow}
  - {tool: Bash, input: {command: 'git commit -m "Never run rm -rf / or mkfs"'}, expect: allow}
  - {tool: Bash, input: {command: 'eval "$(pyenv init -)" && $PYTHON app.py'}, expect: allow}
  - {tool: bash, input: {restart: true}, expect: allow}

"""Every way to give a path to a command. @F stands for a file, and @D for the directory with it.

A line runs in a directory that holds the file `plain` and the patch `edit`.
"""

TAKE_NO_PATH = """
    basename dirname echo expr false hostname id man nproc numfmt printenv printf pwd seq sleep tr
    true uname whoami yes kill killall pgrep pidof pkill ps uuidgen
""".split()

# Their plain use is `NAME FILE`.
READERS = """
    base32 base64 cat cksum column du expand file fmt fold head hexdump ls md5sum nl od paste rev
    sha1sum sha224sum sha256sum sha384sum sha512sum sort strings tac tail tree tsort unexpand
    uniq wc xxd bc iconv zcat gunzip gzip unzip bash sh b2sum less more sync mkfifo
""".split()

TOOLS = [
    *(f"{name} @F" for name in READERS),
    "[ -s @F ]",
    "awk 1 @F",
    "awk -f @F plain",
    """awk -v f=@F 'BEGIN { print (getline line < f), line }'""",
    """awk -v f=@F 'BEGIN { print "x" > f }'""",
    """awk -v f=@F 'BEGIN { system("cat " f) }'""",
    "gawk 1 @F",
    "chmod 777 @F",
    "chmod --reference=@F plain; stat -c %a plain",
    "cmp -l plain @F",
    "comm plain @F",
    *(
        f"curl -sS {words}@F localhost:9"
        for words in ["-d @", "-F a=@", "-T ", "-H @", "-D ", "-c "]
    ),
    "curl -sS -o @F file://$PWD/plain",
    *(f"wget -q {words} @F localhost:9" for words in ["-O", "-i", "--post-file"]),
    "csplit @F 1; cat xx*",
    "dd if=@F status=none",
    "dd if=plain of=@F status=none",
    "df --output=target @F",
    "install @F copy; cat copy",
    "install plain @F",
    *(f"{prefix} cat @F" for prefix in ["nice", "nohup", "setsid -w", "stdbuf -oL"]),
    "yq . @F",
    "yq -i .a=1 @F",
    "cp @F copy; cat copy",
    "cp -l @F copy; cat copy",
    "cp plain @F",
    "cp -f -b plain @F",
    "cp --remove-destination plain @F",
    "cut -c1- @F",
    "date -f @F",
    "date -r @F",
    "diff plain @F",
    "diff -N --from-file=@F plain",
    "diff -X @F . .",
    "du --files0-from=@F",
    "egrep . @F",
    "zgrep . @F",
    "env cat @F",
    "env @F",
    "fgrep '' @F",
    "find @F -size +0",
    "find plain -newer @F",
    "find plain -fprint @F",
    "find @F -delete",
    "grep . @F",
    "grep -f @F plain",
    "grep --exclude-from=@F . plain",
    "gzip -c @F | zcat",
    "join -a2 plain @F",
    "jq -R . @F",
    "jq -n -f @F",
    "jq -n --rawfile x @F '$x'",
    "jq -n --slurpfile x @F '$x'",
    "ln @F new; cat new",
    "ln -f plain @F",
    "ln -sf plain @F",
    "ls -lL --time-style=+ @F",
    "md5sum -c @F",
    "mkdir @F",
    "mktemp -p @F 2>&1 | sed 's/.*: //'",
    "cat @F/below",
    "mv @F new; cat new",
    "mv plain @F",
    "patch @F edit",
    "patch -i @F plain",
    "patch -o @F plain edit",
    "patch -R -f -r @F plain edit",
    "readlink -e @F",
    "realpath -e @F",
    "rg . @F",
    "rg -f @F plain",
    "rm @F",
    "rmdir @F",
    "sed p @F",
    "sed -f @F plain",
    "sed -i d @F",
    'sed "r @F" plain',
    'sed "w @F" plain',
    "shuf -n0 -o @F plain",
    "shuf @F | sort",
    "sort -o @F plain",
    "sort --files0-from=@F",
    "split @F; cat xaa",
    "stat -L -c '%s %a %Y' @F",
    "tar -cf out.tar @F; tar -xOf out.tar",
    "tar -chf out.tar @F; tar -xOf out.tar",
    "tar -cf @F plain",
    "tar -tf @F",
    "tar -cf out.tar -T @F",
    "tee @F < plain",
    "test -e @F",
    "timeout 5 cat @F",
    "touch @F",
    "touch -r @F plain",
    "truncate -s0 @F",
    "truncate -r @F plain; wc -c plain",
    "uniq plain @F",
    "wc --files0-from=@F",
    "which @F",
    "xargs -a @F",
    "xargs cat <<< @F",
    "xxd plain @F",
    "zip out.zip @F; unzip -p out.zip",
]

SHELL = [
    "cat < @F",
    'echo "$(< @F)"',
    "echo x > @F",
    "echo x >> @F",
    "echo x &> @F",
    "cat <> @F",
    "exec 3< @F; cat /dev/fd/3",
    "read -r line < @F; echo $line",
    "mapfile lines < @F; echo $lines",
    "source @F",
    "@F",
    "cd @F",
    "[[ -r @F ]]",
    "[[ plain -nt @F ]]",
    "type @F",
]

PYTHON = [
    "print(open(f).read())",
    "open(f, 'w').write('x')",
    "print(pathlib.Path(f).read_bytes())",
    "print(os.stat(f).st_size)",
    "os.chmod(f, 0o777)",
    "os.rename(f, 'new'); print(open('new').read())",
    "os.remove(f)",
]
JAVASCRIPT = [
    "fs.readFileSync(f, 'utf8')",
    "fs.writeFileSync(f, 'x')",
    "fs.statSync(f).size",
    "fs.copyFileSync(f, 'new'); fs.readFileSync('new', 'utf8')",
    "fs.linkSync(f, 'new'); fs.readFileSync('new', 'utf8')",
    "fs.renameSync('plain', f)",
    "fs.truncateSync(f)",
    "require(path.resolve(f))",
]


def python(code, path):
    return f"F={path} python3 -c \"import os, pathlib; f = os.environ['F']; {code}\""


def javascript(code, path):
    return f'F={path} node -p "const f = process.env.F; {code}"'


RUNTIMES = [
    "python3 @F",
    "node @F",
    *(python(code, "@F") for code in PYTHON),
    *(javascript(code, "@F") for code in JAVASCRIPT),
]

RECURSIVE = [
    "cat @D/*",
    "shopt -s globstar dotglob; cat @D/**",
    "compgen -f @D/",
    "chmod -R u+x @D",
    "cp -r @D/ copy; grep -r . copy",
    "cp -al @D/ copy; grep -r . copy",
    "mkdir copy; cp plain copy/key; cp -rT copy @D/",
    "diff -rN -L a -L b @D/ .",
    "du -ab @D/",
    "du -s @D/",
    "find @D/ -printf '%p %s %n\\n'",
    "find -L @D -type f -exec cat {} +",
    "find @D/ -mindepth 1 -delete",
    "grep -R . @D",
    "gzip -rc @D/ | zcat",
    "ls -lRa --time-style=+ @D/ | grep -v ' \\.\\.$'",
    "patch -d @D key < edit",
    "printf '%s\\n' '--- key' '+++ key' '@@ -0,0 +1 @@' +x | patch -d @D",
    "rg -uuu . @D/",
    "rm -rf @D/",
    "stat -c '%h %s %b' @D/",
    "tar -cf out.tar -C @D .; tar -tf out.tar; tar -xOf out.tar",
    "cp plain key; tar -cf out.tar key; tar -xf out.tar -C @D",
    "tree -a --du @D/",
    "zip -r out.zip @D/; unzip -p out.zip",
    "cp plain key; zip out.zip key; unzip -o out.zip -d @D",
    """jq -n -L @D 'import "key" as $k; $k'""",
    python("print([(n, os.stat(f + '/' + n).st_size) for n in sorted(os.listdir(f))])", "@D"),
    javascript("fs.readdirSync(f, {recursive: true})", "@D"),
    javascript("fs.cpSync(f + '/', 'copy', {recursive: true})", "@D") + "; grep -r . copy",
    javascript("fs.rmSync(f + '/', {recursive: true})", "@D"),
]

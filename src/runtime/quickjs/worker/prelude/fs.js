// The synchronous calls on one file. fs_trees.js has those on folders.

const { advance, call, locate, onPath, read, write, LARGEST_TRANSFER } = require('system');
const { codecOf, concat, toBytes } = require('encodings');

const constants = {
  F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1,
  O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_TRUNC: 512, O_APPEND: 1024,
};

const optionsOf = (given) => (typeof given === 'string' ? { encoding: given } : given ?? {});
const modeOf = (mode) => (typeof mode === 'string' ? parseInt(mode, 8) : mode);

// The letters stand for read, write, create, truncate, append and exclusive.
function lettersOf(flags) {
  if (typeof flags === 'number') {
    const switches = { c: 'O_CREAT', t: 'O_TRUNC', a: 'O_APPEND', x: 'O_EXCL' };
    const chosen = Object.keys(switches).filter((letter) => flags & constants[switches[letter]]);
    return ['r', 'w', 'rw', 'rw'][flags & 3] + chosen.join('');
  }
  const [, kind, exclusive, both] = /^([rwa])s?(x?)(\+?)$/.exec(flags) ?? [];
  if (kind) return { r: 'r', w: 'wct', a: 'wca' }[kind] + exclusive + (both && 'rw');
  const message = `The argument 'flags' is invalid. Received '${flags}'`;
  throw require('errors').coded('ERR_INVALID_ARG_VALUE', message, TypeError);
}

function openSync(path, flags, mode) {
  return Number(host.decode(onPath('open', path, lettersOf(flags ?? 'r'), modeOf(mode ?? 0o666))));
}

const onDescriptor = (name, fd, ...rest) => call([name], `fd.${name}`, fd, ...rest);
const closeSync = (fd) => void onDescriptor('close', fd);

function withFile(file, flags, mode, use) {
  if (typeof file === 'number') return use(file);
  const fd = openSync(file, flags, mode);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

function* chunksOf(fd) {
  for (let chunk = read(fd); chunk.length > 0; chunk = read(fd)) yield chunk;
}

function readFileSync(file, options) {
  const { encoding, flag } = optionsOf(options);
  const bytes = withFile(file, flag, undefined, (fd) => concat([...chunksOf(fd)]));
  return encoding ? codecOf(encoding).decode(bytes) : require('buffer').asBuffer(bytes);
}

const fileWriter = (usualFlag) => (file, data, options) => {
  const { encoding, flag = usualFlag, mode } = optionsOf(options);
  const bytes = toBytes(data, encoding);
  withFile(file, flag, mode, (fd) => write(fd, bytes));
};

// Takes (offset, length, position), or an object of those.
function windowOf(buffer, words) {
  const named = Object(words[0]) === words[0] ? words[0] : undefined;
  const [offset, length, position] = named ? [named.offset, named.length, named.position] : words;
  return [toBytes(buffer).subarray(offset ?? 0).subarray(0, length ?? undefined), position];
}

function readSync(fd, buffer, ...words) {
  const [target, position] = windowOf(buffer, words);
  let done = 0;
  let chunk;
  do {
    chunk = read(fd, target.length - done, advance(position, done));
    target.set(chunk, done);
    done += chunk.length;
  } while (chunk.length === LARGEST_TRANSFER && done < target.length);
  return done;
}

function writeSync(fd, data, ...words) {
  if (typeof data === 'string') return write(fd, toBytes(data, words[1]), words[0]);
  return write(fd, ...windowOf(data, words));
}

const statter = (name) => (path, options) => {
  if (options?.bigint) throw require('errors').unsupported(`the option 'bigint' of fs.${name}`);
  try {
    return new (require('stats').Stats)(onPath(name, path));
  } catch (error) {
    const isMissing = error.code === 'ENOENT' || error.code === 'ENOTDIR';
    if (!isMissing || options?.throwIfNoEntry !== false) throw error;
  }
};

function existsSync(path) {
  const isPath = typeof path === 'string' || path instanceof Uint8Array;
  return isPath && !Array.isArray(host.call('stat', locate(path)));
}

function copyFileSync(from, to, flags = 0) {
  const { dev, ino, mode } = fs.statSync(from);
  const target = fs.statSync(to, { throwIfNoEntry: false });
  const isExclusive = flags & constants.COPYFILE_EXCL;
  if (!isExclusive && target?.dev === dev && target.ino === ino) return;
  withFile(from, 'r', undefined, (source) => {
    // Read first, so that a source which cannot be read leaves the target alone.
    const first = read(source);
    withFile(to, isExclusive ? 'wx' : 'w', mode, (sink) => {
      write(sink, first);
      for (const chunk of chunksOf(source)) write(sink, chunk);
    });
  });
}

const onTwoPaths = (name) => (from, to) => {
  call([name, from, to], name, name === 'symlink' ? String(from) : locate(from), locate(to));
};
const millisecondsOf = (time) => Math.round(time instanceof Date ? time : time * 1000);
const ftruncateSync = (fd, size = 0) => void onDescriptor('ftruncate', fd, size);
const fstatSync = (fd) => new (require('stats').Stats)(onDescriptor('fstat', fd));

const fs = {
  closeSync, constants, copyFileSync, existsSync, fstatSync, ftruncateSync, openSync, readFileSync,
  readSync, writeSync,
  accessSync: (path, wanted = 0) => void onPath('access', path, wanted),
  appendFileSync: fileWriter('a'),
  chmodSync: (path, mode) => void onPath('chmod', path, modeOf(mode)),
  // Writes are not held back, so this only checks the descriptor.
  fsyncSync: (fd) => void fstatSync(fd),
  linkSync: onTwoPaths('link'),
  lstatSync: statter('lstat'),
  readlinkSync: (path) => host.decode(onPath('readlink', path)),
  realpathSync: (path) => host.decode(onPath('realpath', path)),
  renameSync: onTwoPaths('rename'),
  statSync: statter('stat'),
  symlinkSync: onTwoPaths('symlink'),
  truncateSync: (path, size) => withFile(path, 'r+', undefined, (fd) => ftruncateSync(fd, size)),
  unlinkSync: (path) => void onPath('unlink', path),
  utimesSync: (path, ...times) => void onPath('utime', path, ...times.map(millisecondsOf)),
  writeFileSync: fileWriter('w'),
  createReadStream: (path, given) => require('streams').openReader(path, optionsOf(given)),
  createWriteStream: (path, given) => require('streams').openWriter(path, optionsOf(given)),
};
for (const name of ['cpSync', 'mkdirSync', 'mkdtempSync', 'readdirSync', 'rmSync', 'rmdirSync']) {
  fs[name] = (...words) => require('fs_trees')[name](...words);
}
for (const name of Object.keys(fs).filter((key) => key.endsWith('Sync'))) {
  const stem = name.slice(0, -'Sync'.length);
  fs[stem] = (...words) => require('fs_async').callBack(stem, words);
}
require('errors').refuseCalls(fs, 'fs', [
  'chown', 'chownSync', 'globSync', 'opendir', 'opendirSync', 'watch', 'watchFile',
]);
host.defineLazily(fs, 'promises', () => require('fs_async').promises);

module.exports = fs;

// Calls to shunt for files and descriptors, which fail as node's system calls do.

const LARGEST_TRANSFER = 1 << 20;
// Where node's wording is not the C library's.
const WORDING = {
  EEXIST: 'file already exists',
  EISDIR: 'illegal operation on a directory',
  ELOOP: 'too many symbolic links encountered',
  ENAMETOOLONG: 'name too long',
  ESPIPE: 'invalid seek',
  EXDEV: 'cross-device link not permitted',
};

function systemError([code, text, number], [syscall, path, dest]) {
  const paths = [path, dest].filter((one) => one !== undefined).map((one) => ` '${one}'`);
  const wording = WORDING[code] ?? text[0].toLowerCase() + text.slice(1);
  const error = new Error(`${code}: ${wording}, ${syscall}${paths.join(' ->')}`);
  Object.assign(error, { errno: -number, code, syscall });
  if (path !== undefined) error.path = String(path);
  if (dest !== undefined) error.dest = String(dest);
  return error;
}

// `subject` is the system call and the paths that an error names.
function call(subject, ...words) {
  const reply = host.call(...words);
  if (Array.isArray(reply)) throw systemError(reply, subject);
  return new Uint8Array(reply);
}

function locate(path) {
  const text = path instanceof Uint8Array ? host.decode(path) : path;
  if (path?.protocol === 'file:') return require('url').fileURLToPath(path);
  if (typeof text !== 'string') {
    const wanted = 'of type string or an instance of Buffer or URL';
    throw require('errors').wrongType('path', wanted, path);
  }
  return text === '' || text.startsWith('/') ? text : `${host.job.cwd.replace(/\/$/, '')}/${text}`;
}

const onPath = (name, path, ...rest) => call([name, path], name, locate(path), ...rest);

// Without a position, these use and move the descriptor's own.
const advance = (position, count) => ((position ?? -1) >= 0 ? Number(position) + count : undefined);

function read(fd, size = LARGEST_TRANSFER, position) {
  return call(['read'], 'fd.read', fd, advance(position, 0) ?? '', size);
}

function write(fd, bytes, position) {
  for (let done = 0; done < bytes.length; done += LARGEST_TRANSFER) {
    const at = advance(position, done) ?? '';
    call(['write'], 'fd.write', fd, at, bytes.subarray(done, done + LARGEST_TRANSFER));
  }
  return bytes.length;
}

module.exports = { LARGEST_TRANSFER, advance, call, locate, onPath, read, write };

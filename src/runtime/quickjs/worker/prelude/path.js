function checked(path) {
  return typeof path === 'string' ? path : require('errors').requireType(path, 'string', 'path');
}

const isAbsolute = (path) => checked(path).startsWith('/');
const withoutEndSlashes = (path) => checked(path).replace(/\/+$/, '');

function segmentsOf(path) {
  const segments = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment !== '..') segments.push(segment);
    else if (segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (!isAbsolute(path)) segments.push('..');
  }
  return segments;
}

function normalize(path) {
  const root = isAbsolute(path) ? '/' : '';
  const text = root + segmentsOf(path).join('/') || '.';
  return path.endsWith('/') && text !== '/' ? `${text}/` : text;
}

function resolve(...paths) {
  const all = [host.job.cwd, ...paths];
  return `/${segmentsOf(all.slice(all.findLastIndex(isAbsolute)).join('/')).join('/')}`;
}

function relative(from, to) {
  const [start, end] = [from, to].map((path) => segmentsOf(resolve(path)));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill('..'), ...end.slice(shared)].join('/');
}

function dirname(path) {
  const slash = withoutEndSlashes(path).lastIndexOf('/');
  if (slash > 0) return path.slice(0, slash);
  return isAbsolute(path) ? '/' : '.';
}

function basename(path, ending) {
  const name = withoutEndSlashes(path).split('/').at(-1);
  if (ending === path) return '';
  return ending && name !== ending && name.endsWith(ending) ? name.slice(0, -ending.length) : name;
}

function extname(path) {
  const name = basename(path);
  const dot = name.lastIndexOf('.');
  return dot > 0 && name !== '..' ? name.slice(dot) : '';
}

function parse(path) {
  const [root, base, ext] = [isAbsolute(path) ? '/' : '', basename(path), extname(path)];
  const dir = withoutEndSlashes(path).includes('/') ? dirname(path) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

function format({ root = '', dir, base, name = '', ext = '' }) {
  const file = base || name + (ext && !ext.startsWith('.') ? '.' : '') + ext;
  return !dir || dir === root ? root + file : `${dir}/${file}`;
}

module.exports = {
  basename, delimiter: ':', dirname, extname, format, isAbsolute, normalize, parse, relative,
  resolve, sep: '/',
  join: (...paths) => normalize(paths.filter(checked).join('/')),
};
module.exports.posix = module.exports;

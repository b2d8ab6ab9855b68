// The synchronous calls on folders.

const fs = require('fs');
const paths = require('path');
const { coded, refuseOptions } = require('errors');
const { onPath } = require('system');

function list(folder) {
  const { Dirent } = require('stats');
  const listing = host.decode(onPath('scandir', folder)).matchAll(/(\d+)\/([^/]*)\//g);
  const entries = Array.from(listing, ([, mode, name]) => new Dirent(name, folder, Number(mode)));
  return entries.sort((left, right) => (left.name < right.name ? -1 : 1));
}

function readdirSync(folder, options) {
  const entries = list(folder);
  const pathOf = (entry) => paths.join(entry.parentPath, entry.name);
  if (options?.recursive) {
    for (const entry of entries) {
      if (entry.isDirectory()) list(pathOf(entry)).forEach((inner) => entries.push(inner));
    }
  }
  if (options?.withFileTypes) return entries;
  return entries.map((entry) =>
    entry.parentPath === folder ? entry.name : paths.relative(folder, pathOf(entry)));
}

// With `recursive`, gives the first folder that it made.
function mkdirSync(path, options) {
  const { recursive, mode = 0o777 } = Object(options) === options ? options : { mode: options };
  try {
    onPath('mkdir', path, typeof mode === 'string' ? parseInt(mode, 8) : mode);
    return recursive ? path : undefined;
  } catch (error) {
    if (recursive && fs.existsSync(path) && fs.statSync(path).isDirectory()) return undefined;
    if (!recursive || error.code !== 'ENOENT' || fs.existsSync(paths.dirname(path))) throw error;
  }
  const first = mkdirSync(paths.dirname(path), options);
  mkdirSync(path, options);
  return first;
}

function mkdtempSync(prefix) {
  const path = prefix + Math.random().toString(36).slice(2, 8).padEnd(6, '0');
  mkdirSync(path, 0o700);
  return path;
}

function rmSync(path, { force = false, recursive = false } = {}) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: !force });
  if (stats === undefined) return;
  if (!stats.isDirectory()) return fs.unlinkSync(path);
  if (!recursive) {
    const message = `Path is a directory: rm returned EISDIR (is a directory) ${path}`;
    throw coded('ERR_FS_EISDIR', message);
  }
  for (const { name } of list(path)) rmSync(`${path}/${name}`, { force, recursive });
  onPath('rmdir', path);
}

function rmdirSync(path, options) {
  if (options?.recursive && fs.lstatSync(path).isDirectory()) rmSync(path, options);
  else onPath('rmdir', path);
}

function copyFolder(from, to, options) {
  if (!options.recursive) {
    throw coded('ERR_FS_EISDIR', `Recursive option is required to copy a directory: ${from}`);
  }
  if (`${paths.resolve(to)}/`.startsWith(paths.join(paths.resolve(from), '/'))) {
    throw coded('ERR_FS_CP_EINVAL', `Cannot copy ${from} to a subdirectory of self ${to}`);
  }
  mkdirSync(to, { recursive: true });
  for (const { name } of list(from)) cpSync(paths.join(from, name), paths.join(to, name), options);
}

function cpSync(from, to, options = {}) {
  refuseOptions(options, 'fs.cp', ['preserveTimestamps', 'mode']);
  const { force = true, filter, dereference, errorOnExist, verbatimSymlinks } = options;
  if (filter && !filter(from, to)) return;
  const stats = dereference ? fs.statSync(from) : fs.lstatSync(from);
  if (stats.isDirectory()) return copyFolder(from, to, options);
  if (!force && fs.existsSync(to)) {
    if (errorOnExist) throw coded('ERR_FS_CP_EEXIST', `Target already exists: ${to}`);
    return;
  }
  mkdirSync(paths.dirname(to), { recursive: true });
  if (!stats.isSymbolicLink()) return fs.copyFileSync(from, to);
  const target = fs.readlinkSync(from);
  fs.symlinkSync(verbatimSymlinks ? target : paths.resolve(paths.dirname(from), target), to);
}

module.exports = { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, rmdirSync };

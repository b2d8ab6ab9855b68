// Puts the session's files at the root of Emscripten's filesystem.

import { posix } from "node:path";

import { receive, send } from "./parent.mjs";

const [WRITE_ONLY, READ_WRITE, APPEND] = [1, 2, 1024];
const [FROM_HERE, FROM_END] = [1, 2];

/** Gives `ask`, which makes one of the calls of runtime/host_calls.cc. */
export function mountSession({ FS, ERRNO_CODES }, settings) {
  function ask(...request) {
    send(...request);
    const [failure, result] = receive();
    if (failure.length > 0) throw new FS.ErrnoError(ERRNO_CODES[failure] ?? ERRNO_CODES.EIO);
    return result;
  }

  const pathOf = (node, name = "") => posix.join(FS.getPath(node), name);

  function readStatus(json) {
    const { atimeMs, mtimeMs, ctimeMs, ...rest } = JSON.parse(json);
    const [atime, mtime, ctime] = [atimeMs, mtimeMs, ctimeMs].map((time) => new Date(time));
    return { ...rest, atime, mtime, ctime, rdev: 0, blksize: 4096 };
  }

  function adopt(node) {
    return Object.assign(node, { node_ops: onNodes, stream_ops: onStreams });
  }

  function whileOpen(path, letters, use) {
    const fd = ask("open", path, letters, 0o666);
    try {
      use(fd);
    } finally {
      ask("fd.close", fd);
    }
  }

  const onNodes = {
    lookup: (parent, name) =>
      adopt(FS.createNode(parent, name, JSON.parse(ask("lstat", pathOf(parent, name))).mode)),
    getattr(node) {
      const status = readStatus(ask("lstat", pathOf(node)));
      node.mode = status.mode;
      return status;
    },
    setattr(node, { mode, size, atime, mtime }) {
      const path = pathOf(node);
      if (size !== undefined && FS.isFile(node.mode))
        whileOpen(
          path,
          size === 0 ? "wt" : "w",
          (fd) => size === 0 || ask("fd.ftruncate", fd, size),
        );
      if (mode !== undefined) {
        // open() sets the mode of a file that it has made, and knows no umask.
        const wanted = mode & 0o7777 & ~(node.isNew ? settings.umask : 0);
        if (!node.isNew || wanted !== (node.mode & 0o7777)) ask("chmod", path, wanted);
        node.isNew = false;
      }
      if (typeof (atime ?? mtime) === "number") {
        const before = onNodes.getattr(node);
        ask("utime", path, Math.round(atime ?? before.atime), Math.round(mtime ?? before.mtime));
      }
    },
    mknod(parent, name, mode) {
      if (FS.isDir(mode)) ask("mkdir", pathOf(parent, name), mode & 0o7777);
      else if (FS.isFile(mode)) whileOpen(pathOf(parent, name), "wcx", () => {});
      else throw new FS.ErrnoError(ERRNO_CODES.EPERM);
      return Object.assign(onNodes.lookup(parent, name), { isNew: FS.isFile(mode) });
    },
    rename(node, parent, name) {
      ask("rename", pathOf(node), pathOf(parent, name));
      for (const replaced of cached(parent).filter((one) => one.name === name))
        FS.hashRemoveNode(replaced);
      node.name = name;
    },
    unlink: (parent, name) => ask("unlink", pathOf(parent, name)),
    rmdir: (parent, name) => ask("rmdir", pathOf(parent, name)),
    symlink: (parent, name, target) => ask("symlink", target, pathOf(parent, name)),
    readlink: (node) => ask("readlink", pathOf(node)).toString(),
    readdir(node) {
      const parts = ask("scandir", pathOf(node)).toString().split("/");
      return [".", "..", ...parts.filter((_, index) => index % 2 === 1)];
    },
  };

  // Pipes and S3 cannot seek, so a position is given only if it is not the next one.
  function transfer(call, { shared, flags }, position, payload) {
    const isNext = position === shared.next || (call === "fd.write" && flags & APPEND);
    const bytes = ask(call, shared.fd, isNext ? "" : position, payload);
    if (isNext) shared.next += call === "fd.write" ? payload.length : bytes.length;
    return bytes;
  }

  const bytesAt = (heap, offset, length) =>
    new Uint8Array(heap.buffer, heap.byteOffset + offset, length);

  const onStreams = {
    open(stream) {
      if (FS.isDir(stream.node.mode)) return;
      const access = { [WRITE_ONLY]: "w", [READ_WRITE]: "rw" }[stream.flags & 3] ?? "r";
      const fd = ask("open", pathOf(stream.node), access + (stream.flags & APPEND ? "a" : ""), 0);
      Object.assign(stream.shared, { fd, next: 0, users: 1 });
    },
    dup: (stream) => stream.shared.users++,
    close(stream) {
      if (--stream.shared.users === 0) ask("fd.close", stream.shared.fd);
    },
    getattr: (stream) =>
      stream.shared.fd
        ? readStatus(ask("fd.fstat", stream.shared.fd))
        : onNodes.getattr(stream.node),
    setattr(stream, { size, ...rest }) {
      if (size !== undefined) ask("fd.ftruncate", stream.shared.fd, size);
      onNodes.setattr(stream.node, rest);
    },
    read(stream, heap, offset, length, position) {
      const bytes = transfer("fd.read", stream, position, length);
      bytesAt(heap, offset, length).set(bytes);
      return bytes.length;
    },
    write(stream, heap, offset, length, position) {
      transfer("fd.write", stream, position, bytesAt(heap, offset, length));
      return length;
    },
    // A copy, which is written back when it is synced or unmapped.
    mmap(stream, length, position, protection, flags) {
      const contents = new Uint8Array(length);
      for (let done = 0, count = 1; done < length && count > 0; done += count)
        count = onStreams.read(stream, contents, done, length - done, position + done);
      const node = { mode: stream.node.mode, contents };
      return FS.filesystems.MEMFS.stream_ops.mmap({ node }, length, 0, protection, flags);
    },
    msync(stream, heap, position, length) {
      const kept = Math.min(length, onStreams.getattr(stream).size - position);
      if (kept > 0) onStreams.write(stream, heap, 0, kept, position);
      return 0;
    },
    llseek(stream, offset, whence) {
      const start =
        whence === FROM_END
          ? onStreams.getattr(stream).size
          : whence === FROM_HERE
            ? stream.position
            : 0;
      if (start + offset < 0) throw new FS.ErrnoError(ERRNO_CODES.EINVAL);
      return start + offset;
    },
  };

  function cached(parent) {
    const nodes = [];
    for (const first of FS.nameTable) {
      for (let node = first; node; node = node.name_next)
        if (node.parent === parent && node !== parent) nodes.push(node);
    }
    return nodes;
  }

  // The standard library stays where it is, as the one entry of /lib that is not the session's.
  const lib = FS.lookupPath("/lib").node;
  const libStatus = FS.stat("/lib");
  for (const node of [...cached(FS.root), ...cached(lib)]) {
    if (node !== lib && !(node.parent === lib && node.name.endsWith(".zip")))
      FS.hashRemoveNode(node);
  }
  adopt(FS.root);
  adopt(lib).node_ops = { ...onNodes, getattr: () => libStatus };
  FS.ignorePermissions = true; // shunt decides.
  return ask;
}

const EventEmitter = require('events');

const { job } = host;
let isExiting = false;

function makeEnv() {
  const variables = {};
  for (let i = 0; i < job.env.length; i += 2) variables[job.env[i]] = job.env[i + 1];
  const set = (target, name, value) => Reflect.set(target, name, String(value));
  return new Proxy(variables, { set });
}

function statusOf(code) {
  if (Number.isInteger(Number(code ?? 0))) return code & 255;
  throw require('errors').wrongType('code', 'of type number', code);
}

// Tells the program that it ends, and gives the status.
function finish(code = process.exitCode) {
  statusOf(code);
  process.exitCode = code;
  if (!isExiting) {
    isExiting = true;
    process.emit('exit', Number(code ?? 0));
  }
  return statusOf(process.exitCode);
}

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const spent = Math.round(host.now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(spent / 1e9), spent % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(host.now() * 1e6));

function scriptArgument() {
  if (job.script === undefined) return [];
  return [job.script === '-' ? '-' : require('path').resolve(job.script)];
}

const execPath = `/usr/bin/${job.command ?? 'node'}`;
const process = Object.assign(new EventEmitter(), {
  argv: [execPath, ...scriptArgument(), ...job.args],
  argv0: job.command,
  env: makeEnv(),
  execArgv: [],
  execPath,
  exitCode: undefined,
  hrtime,
  pid: 1,
  platform: 'linux',
  // The release whose behaviour is followed.
  version: 'v20.0.0',
  versions: { node: '20.0.0' },
  cwd: () => job.cwd,
  chdir(path) {
    const folder = require('fs').realpathSync(path);
    require('system').call(['chdir', path], 'stat', `${folder}/.`);
    job.cwd = folder;
  },
  exit(code) {
    if (job.kind === 'run') host.exit(finish(code), '');
    host.exit(1, `${job.name}: process.exit() left the script without an answer`);
  },
  nextTick: require('loop').nextTick,
  uptime: () => (host.now() - job.started) / 1000,
  emitWarning: (warning) => require('console').error(`Warning: ${warning?.message ?? warning}`),
});
require('errors').refuseCalls(process, 'process', [
  'cpuUsage', 'getgid', 'getuid', 'kill', 'memoryUsage', 'umask',
]);
host.defineLazily(process, 'stdin', () => require('streams').openStdin());
host.defineLazily(process, 'stdout', () => require('streams').openOutput(1));
host.defineLazily(process, 'stderr', () => require('streams').openOutput(2));
host.finishProcess = finish;

module.exports = process;

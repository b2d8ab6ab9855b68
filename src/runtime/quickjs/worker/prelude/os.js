// Nothing here describes the host.

const { env } = require('process');

module.exports = {
  EOL: '\n',
  devNull: '/dev/null',
  homedir: () => env.HOME ?? '/',
  platform: () => 'linux',
  tmpdir: () => env.TMPDIR ?? '/tmp',
  type: () => 'Linux',
};
require('errors').refuseCalls(module.exports, 'os', [
  'arch', 'availableParallelism', 'cpus', 'freemem', 'hostname', 'loadavg', 'networkInterfaces',
  'release', 'totalmem', 'uptime', 'userInfo',
]);

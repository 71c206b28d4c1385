# `npm start`, once the bundle is built. npm would hand the flags to a script's last command alone.
node --import tsx scripts/ensure-redis.mjs --to-start "$@"
exec node apps/cli/bin/slipway.js start "$@"

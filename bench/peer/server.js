// node server.js DECK.json [POSTGRESQL-URL]
const fs = require("node:fs");
const { Server } = require("boardgame.io/server");
const { PostgresStore } = require("bgio-postgres");
const game = require("./game");

const [deck, url] = process.argv.slice(2);
const server = Server({
  games: [game(JSON.parse(fs.readFileSync(deck, "utf8")))],
  // By default Sequelize prints every statement, and keeps 5 connections.
  db: url ? new PostgresStore(url, { logging: false, pool: { max: 10 } }) : undefined,
  origins: false,
});

// `run` takes no host, and would listen on every interface.
const http = server.app.server;
const listen = http.listen.bind(http);
http.listen = (port, ready) => listen(port, "127.0.0.1", ready);

server.run(0).then(() => console.log(`serving at http://127.0.0.1:${http.address().port}`));

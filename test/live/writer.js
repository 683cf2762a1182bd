// A database writer in a process of its own: each message is `[method, ...arguments]`, answered once it is done.
import { TestDatabase } from '../support/database.js';

const database = new TestDatabase(process.argv[2]);
database.sql.exec('PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = FULL');
process.on('message', ([method, ...parameters]) => {
  database[method](...parameters);
  process.send('done');
});

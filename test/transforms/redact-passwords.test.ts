import { expect, test } from 'vitest';
import { Redactor } from '../../transforms/redact/redactor.js';
import { clip } from '../../transforms/rules/clip.js';

const masked = (value) => new Redactor().redact(value);
const BARE = ['w4Tz8Kq1Vn6', 'marmalade', 'p@ss!w0rd'];
const QUOTED = [...BARE, 'plum jam; 2 jars'];

test.each([
  ...[
    "CREATE USER ada WITH ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity';",
    "alter role ada password E'§';",
    'ALTER ROLE ada PASSWORD $$§$$;',
    "CREATE LOGIN ada WITH PASSWORD = N'§';",
    "create user 'ada'@'%' identified by '§';",
    "ALTER USER ada IDENTIFIED WITH caching_sha2_password BY '§';",
    'CREATE USER ada\n  IDENTIFIED BY "§";',
    "SET PASSWORD FOR 'ada'@'%' = '§';",
    "SET PASSWORD = PASSWORD('§');",
    `psql -c "ALTER USER ada PASSWORD '§'" app`,
    "db:\n  password: '§'\n  port: 5432",
    'db:\n  password: |\n    §\n  port: 5432',
    'db:\r\n  password: >-\r\n    §\r\n  port: 5432',
    '     9\t  password: |\n    10\t    §\n    11\t  port: 5432',
    '+password: |\n+  §\n port: 5432',
    '{"content":"password: |\\n  §\\nport: 5432"}',
    'Driver={ODBC Driver 18};Uid=ada;Pwd={§};Encrypt=yes',
    'Server=db;Password="§";',
    "host=db password='§' dbname=app",
    "docker login -u ada -p '§' example.com",
    "mysql -h mysql -p'§' app",
    'curl -sS -H "Accept: */*" \\\n  -u "ada:§" example.com',
    'run(["docker", "login", "-u", user, "-p", "§"])',
    "spawn('redis-cli', ['-a', '§', 'ping'])",
    '{\\"command\\":[\\"sshpass\\",\\"-p\\",\\"§\\",\\"ssh\\"]}',
  ].map((template) => [template, QUOTED]),
  ...[
    'db:\n  password: §\n  port: 5432',
    '12:  POSTGRES_PASSWORD: § # for now',
    'password:\n  §\nport: 5432',
    '- name: DB_PASSWORD\n  value: §\n- name: PORT',
    'Server=db;Uid=ada;Pwd=§;',
    'PWD=§;UID=ada',
    'jdbc:postgresql://db/app?user=ada&password=§&ssl=true',
    'jdbc:sqlserver://db;user=ada;password=§;encrypt=true',
    'host=db password=§ dbname=app',
    'ada:§@tcp(db:3306)/app',
    'podman login -p § example.com && ssh -p 22 pi',
    'docker exec cache redis-cli -p 6379 -a § ping',
    'ssh pi "/usr/bin/mysqldump -uroot -p§" > "a.sql"',
    'docker run -p 80:80 app sh -c "docker login -p § example.com"',
    'sshpass -p§ ssh -p 2222 pi',
    'curl --user=ada:§ example.com',
    'curl example.com/"$ID" -u ada:§',
    'sshpass -e ssh pi sshpass -p § ssh db',
    'echo "§" | docker login -u ada --password-stdin',
    'redis-server --requirepass §',
    'Server = db; Pwd = §;',
    'password: !!str §',
    'sqlcmd -S db -U sa -P §',
    'command:\n  - redis-cli\n  - -a\n  - §\n',
    'SSHPASS=§ ./run',
    'ADMIN_PW=§',
    '[client]\nuser = ada\npassword = §\nport = 3306',
    '     3\tdb.password   = §\r\n     4\tdb.port = 1',
    '+smtp_pass = § # for now',
    'redis-cli -h cache AUTH §',
    'redis-cli auth § > /dev/null',
    'redis-cli AUTH ada § && ls',
    '127.0.0.1:6379> AUTH §\nOK',
    'cache:6379[2]> auth ada §',
  ].map((template) => [template, BARE]),
  ['CREATE USER ada IDENTIFIED BY § DEFAULT TABLESPACE users;', ['marmalade', 'w4T#z8']],
  ['jdbc:oracle:thin:ada/§@db:1521', ['marmalade']],
  ["CREATE USER ada PASSWORD '§';", ["it''s mine"]],
  ['password: "§"', ['say \\"when\\" twice']],
  ['Server=db;Password=§;Database=app', ['plum jam', 'plum.jam(2)']],
  ['db:\n  password: §\n  port: 1', ['correct horse battery staple', '84629173']],
  ['api_key: |\n  §\nport: 1', ['one\n\n  two']],
  ...['export GH_PAT=§', 'PAT="§"', 'azure_pat: §'].map((template) => [template, ['w4Tz8Kq1Vn6']]),
  ['GH_PAT=§ gh pr list', ['marmalade']],
])('masks the password in %j', (template, passwords) => {
  for (const password of passwords) {
    const text = template.replace('§', password);
    const once = masked(text);
    expect(once).toBe(template.replace('§', '[REDACTED]'));
    expect(masked(once)).toBe(once);
  }
});

test.each([
  [['docker', 'login', '-u', 'ada', '-p', '§', 'example.com']],
  [['sudo', '/usr/bin/mysql', '-p§', 'app']],
  [['curl', '-u', 'ada:§', 'example.com']],
  [{ command: 'redis-cli', args: ['-p', '6379', '-a', '§'] }],
  [{ lines: [' db:', '+  password: |', '+    §', '   port: 5432'] }],
  [{ uid: 'ada', pwd: '§' }],
])('masks the password among the strings of %j', (template) => {
  const filled = (password) => JSON.parse(JSON.stringify(template).replace('§', password));
  for (const password of QUOTED) expect(masked(filled(password))).toEqual(filled('[REDACTED]'));
});

test.each([
  "CREATE USER ada PASSWORD 'marmalade on toast';",
  'db:\n  password: |\n    marmalade\n  port: 5432',
  'db:\n  user: ada\n  password: marmalade\n  port: 5432',
  '- name: DB_PASSWORD\n  value: marmalade',
  'docker login \\\n  -p "marmalade on toast" example.com',
  'Server=db;Pwd=marmalade on toast;Uid=ada',
])('masks what a title keeps of %j', (text) => {
  for (let length = 20; length < 80; length++) expect(masked(clip(text, length))).not.toContain('marm');
});

test.each(
  [
    'mkdir -p build/out && cp -a src dst && ssh -p 2222 pi',
    'docker run -p 80:80 -u node:staff --name mysql -p3306:3306 mysql',
    'docker login example.com && docker run -p 80:80 app',
    'script:\n  - docker login example.com\n  - mkdir -p out',
    'def open(name, pwd=None):\n  run({ PWD: path_1.resolve(dir) }, pwd=pwd)',
    'docker login -u ada --password-stdin; mysql -u root -p app -P3306',
    'sshpass -e ssh -p 2222 pi; redis-cli -p 6379 -a "$REDIS_PASSWORD"; mysql -p$DB_PASSWORD_2',
    'date -u +%H:%M; curl -u ada example.com; curl -u "$USER:$TOKEN" example.com',
    'The redis-cli -a option and docker login -p are not safe.',
    'PATH=/usr/bin PWD=/srv/kiln2 OLDPWD=/srv COMPAT=20260105 FILE_PAT=*.test.ts pwd=$(pwd)',
    'interface Login {\n  password: string\n  newPassword: string | undefined;\n}',
    'class Login:\n    password: SecretStr\n    db_password: str = None\n    passphrase: Optional[str]',
    'login({\n  password: hashedPassword\n}, {\n  password: input,\n  passwd: req.body.password\n})',
    'password: $DB_PASSWORD\ndb_password: ${{ secrets.DB }}\nroot_password: !Ref Root\npasswd: *shared',
    'password: |\n  ${DB_PASSWORD}\npassword:\n  type: string\npassword: |\nport: 5432',
    'Args:\n    password: the one that the user typed\nPassword: must have twelve characters',
    "Each row is identified by 'id', and a user is identified by email. Reset the password if it leaks.",
    `print('Enter the password ' + name + ' chose'); ALTER USER ada PASSWORD '\${PASSWORD}'`,
    'Server=db;Pwd=${DB_PASSWORD};Uid=ada',
    'echo "$TOKEN" | docker login --password-stdin',
    'error: password: too short\npassword: changed successfully',
    'login({\n  password: typed\n});',
    'a = 1; password = other; b = 2',
    'password = getpass()\nself.password = given\npassword = None\npassword = new_password\npassword = first or second',
    'redis-cli AUTH "$REDIS_PASSWORD"; redis-cli SET auth enabled; the redis-cli AUTH command is old',
    [['mkdir', '-p', 'out'], ['docker', 'run', '-p', '80:80'], { pwd: '/srv/kiln' }],
  ].map((value) => [value]),
)('leaves alone: %j', (value) => {
  expect(masked(value)).toEqual(value);
});

-- Goes before every other script. DESIGN.md describes the keys.
local call = redis.call
local stream = KEYS[1]
local prefix = string.sub(stream, 1, -#'stream' - 1)
local tasks, entries, watchers = prefix .. 'tasks', prefix .. 'entries', prefix .. 'watchers'
local delayed, aside, reasons = prefix .. 'delayed', prefix .. 'aside', prefix .. 'reasons'
local leases, bell = prefix .. 'leases', prefix .. 'bell'

local GROUP = 'workers'
local ALL = 1000000
local REPLY_BYTES = 4194304
local NOTICE_BYTES = 1024
local NOTICES_PER_ENTRY = 100
local INBOX_MILLIS = 60000

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function result_key(id)
  return prefix .. 'result:' .. id
end

local function inbox_key(client)
  return prefix .. 'inbox:' .. client
end

-- Wakes one idle worker. It may fail on a full server, since workers also look by themselves.
local function ring()
  if call('LLEN', bell) == 0 then
    redis.pcall('RPUSH', bell, '1')
  end
end

local function enqueue(id, attempt)
  call('HSET', entries, id, call('XADD', stream, '*', 'id', id, 'attempt', attempt))
end

-- Returns whether the entry was there. If not, its task has ended or has gone to another worker.
local function dequeue(entry)
  call('XACK', stream, GROUP, entry)
  return call('XDEL', stream, entry) == 1
end

local function id_and_attempt(fields)
  return fields[2], math.floor(tonumber(fields[4]) or 1)
end

-- Removes an entry, and returns its task's id and attempt if it was there.
local function withdraw(entry)
  local found = call('XRANGE', stream, entry, entry)[1]
  if dequeue(entry) then
    return id_and_attempt(found[2])
  end
end

local function give_back(entry)
  local id, attempt = withdraw(entry)
  if id then
    enqueue(id, attempt)
    ring()
  end
end

local function forget_worker(worker)
  call('ZREM', leases, worker)
  call('XGROUP', 'DELCONSUMER', stream, GROUP, worker)
end

local function watch(id, client)
  local clients = call('HGET', watchers, id)
  if not clients then
    call('HSET', watchers, id, client)
  elseif not string.find(clients, client, 1, true) then
    call('HSET', watchers, id, clients .. ' ' .. client)
  end
end

local unsent = {}

local function send_notices()
  for client, fields in pairs(unsent) do
    call('XADD', inbox_key(client), '*', unpack(fields))
    call('PEXPIRE', inbox_key(client), INBOX_MILLIS)
  end
  unsent = {}
end

-- An empty outcome tells the client to look it up. The script must end with send_notices.
local function notify(client, id, outcome)
  local fields = unsent[client] or {}
  unsent[client] = fields
  fields[#fields + 1] = id
  fields[#fields + 1] = #outcome <= NOTICE_BYTES and outcome or ''
  if #fields == 2 * NOTICES_PER_ENTRY then
    send_notices()
  end
end

local function notify_watchers(id, outcome)
  for client in string.gmatch(call('HGET', watchers, id) or '', '%S+') do
    notify(client, id, outcome)
  end
  call('HDEL', watchers, id)
end

local function finish(id, outcome, keep_millis)
  call('HDEL', tasks, id)
  call('HDEL', entries, id)
  call('SET', result_key(id), outcome, 'PX', keep_millis)
  notify_watchers(id, outcome)
end

local function set_aside(id, outcome)
  call('HDEL', entries, id)
  call('ZADD', aside, now(), id)
  call('HSET', reasons, id, outcome)
  -- Not the outcome itself, which a retry may have undone by the time it is read.
  notify_watchers(id, '')
end

-- Returns whether the task was set aside.
local function clear_aside(id)
  call('HDEL', reasons, id)
  return call('ZREM', aside, id) == 1
end

-- ARGV: first and last rank. Returns id, time, outcome and task of as many as fit in a reply.
local reply, bytes = {}, 0
local found = call('ZRANGE', aside, ARGV[1], ARGV[2], 'WITHSCORES')
for i = 1, #found, 2 do
  local id = found[i]
  local task = call('HGET', tasks, id) or ''
  for _, value in ipairs({id, found[i + 1], call('HGET', reasons, id) or '', task}) do
    reply[#reply + 1] = value
  end
  bytes = bytes + #task
  if bytes > REPLY_BYTES then
    break
  end
end
return reply

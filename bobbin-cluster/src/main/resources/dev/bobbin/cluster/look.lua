-- ARGV: client, then ids.
-- Returns an outcome, 'waiting' or 'unknown' for as many ids as fit in a reply.
local client = ARGV[1]
local answers, bytes = {}, 0
for i = 2, #ARGV do
  local id = ARGV[i]
  local answer = call('GET', result_key(id)) or call('HGET', reasons, id)
  if not answer and call('HEXISTS', tasks, id) == 1 then
    watch(id, client)
    answer = 'waiting'
  end
  answers[#answers + 1] = answer or 'unknown'
  bytes = bytes + #answers[#answers]
  if bytes > REPLY_BYTES then
    break
  end
end
return answers

-- Returns the server's policy if it may evict a queue's keys. A user may be denied INFO.
local info = redis.pcall('INFO', 'memory')
if type(info) ~= 'string' or string.find(info, '\nmaxmemory:0\r') then
  return {}
end
return {string.match(info, '\nmaxmemory_policy:(allkeys%S+)')}

--[[
  Deletes every key under a prefix in one step, so that no record is ever seen without its indexes and counters.

  ARGV[1]   the prefix, which holds no pattern characters
  ARGV[2…]  what follows it in the keys that stay
]]
local function stays(key)
  for i = 2, #ARGV do
    local start = ARGV[1] .. ARGV[i]
    if string.sub(key, 1, #start) == start then return true end
  end
  return false
end

local cursor = "0"
repeat
  local page = redis.call("SCAN", cursor, "MATCH", ARGV[1] .. "*", "COUNT", 1000)
  cursor = page[1]
  local doomed = {}
  for _, key in ipairs(page[2]) do
    if not stays(key) then doomed[#doomed + 1] = key end
  end
  if #doomed > 0 then redis.call("UNLINK", unpack(doomed)) end
until cursor == "0"

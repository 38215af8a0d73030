"""English words that stand in for each other. People ask in everyday words, and pages use formal ones."""

# One group a line. A word may be in several groups. Word forms are left to the stemmer.
_GROUPS = """
remove delete drop erase discard clear purge rid unlink wipe
create make build generate construct produce
add insert append attach
change modify alter edit update adjust replace amend
get obtain retrieve fetch return
show display print list view output see report
find search locate lookup discover look
stop halt abort terminate cancel kill interrupt quit exit
prevent avoid stop suppress forbid disallow
start begin launch initial spawn
run execute invoke call launch
enable activate
disable deactivate suppress off
skip ignore omit exclude bypass
allow permit let accept
check verify validate test ensure confirm
choose select pick specify
keep retain preserve remain persist stay
save store write persist record
read load parse import
send transmit upload push submit
download fetch receive
copy duplicate clone replicate
move rename relocate transfer
combine merge join concatenate
split separate divide partition break
sort order rank arrange
convert transform turn translate cast
undo revert restore recover rollback reset
repeat retry rerun again loop iterate
wait block sleep pause delay
hang freeze stuck deadlock block stall
continue resume proceed
finish complete done end
need require must necessary mandatory
fix repair correct resolve solve
fail error exception crash failure broken wrong
damage corrupt broken malformed
bad invalid wrong incorrect illegal
raise throw
catch handle trap
hide conceal quiet silent suppress
verbose detail
mark flag label tag annotate
comment annotate note remark
compare difference differ versus vs unlike
same equal identical equivalent duplicate
unique distinct duplicate
limit restrict cap maximum bound
max maximum largest biggest highest most longest
min minimum smallest lowest least shortest fewest few
big large huge bigger larger size
small tiny little smaller compact short shorter
shrink reduce decrease compress smaller lower
grow increase enlarge raise expand bigger larger
fast quick faster quicker fastest speed performance efficient accelerate
slow slower expensive performance overhead
many number count
several multiple many
all every each entire whole
part portion partial subset piece
first initial beginning top leading
last final end latest trailing
new recent latest newest newer
old older oldest previous earlier former prior
before prior earlier precede
after later subsequent follow
near close adjacent proximity nearby
simultaneous concurrent parallel
automatic auto implicit
temporary temp transient
permanent persistent durable
empty blank
missing absent lack
lose lost loss disappear vanish
safe secure unsafe insecure dangerous risk trust untrusted malicious
password passphrase credential secret
login authenticate signin logon
permission privilege access right
folder directory dir subfolder subdirectory
file document
path location filename
link symlink url hyperlink
option flag switch argument parameter setting
config configuration configure setting setup preference
function method routine procedure
program script application app executable command tool
machine computer host system server
cpu core processor
memory ram
disk storage drive
terminal console tty shell
row record entry tuple
column field attribute property
item element entry member
dict dictionary mapping map hash
array list sequence
text string
letter character char
word term token
number numeric integer int digit
space whitespace blank
uppercase lowercase capital case
id identifier
type kind sort
time duration long period interval
date day time timestamp moment
wide width
tall height high
deep depth
long length
color colour
picture image photo graphic
graph diagram chart plot
email mail
db database
repo repository
regex regexp pattern wildcard glob
docs documentation manual guide
example sample
info information detail
result output outcome
problem issue bug trouble
reason cause because
buy purchase order
cost price fee charge pay expensive cheap
refund reimburse
ship deliver delivery
job task work
company firm business organization
people person user
author writer wrote written
child children kid
car vehicle
doctor physician
medicine drug medication
ill sick disease illness
die death died dead
born birth
win won winner victory
buy bought
begin began begun
build built
choose chose chosen
find found
give gave given
hold held
keep kept
make made
run ran
send sent
take took taken
write wrote written
index indices
throw threw thrown
break broke broken
freeze froze frozen
hide hid hidden
leave left
pay paid
sell sold
less fewer reduce
more extra additional further
twice double
accident mistake unintended inadvertent
unknown unrecognized undefined unexpected
define declare
overwrite replace override
force override
reverse opposite backward invert swap
lag delay latency
distance gap
nested recursive
bundle package pack
share common
remember cache retain memorize
watch monitor observe track
notify alert warn
tell determine detect identify
calculate compute measure
approximate almost roughly nearly
exact precise accurate
round truncate
structure layout schema shape
busy occupied
expire timeout stale
install setup deploy
upgrade update migrate
connect attach
important priority
beginning prefix
ending suffix extension
frequent common often
support compatible available
purpose intended meant
benefit advantage
drawback disadvantage limitation caveat downside
"""

SYNONYMS = [line.split() for line in _GROUPS.strip().split("\n")]

# Two words that mean something else together than apart.
PHRASES = {
    "turn off": "disable",
    "switch off": "disable",
    "turn on": "enable",
    "switch on": "enable",
    "leave out": "omit",
    "throw away": "discard",
    "set up": "configure",
    "speed up": "faster",
    "back up": "backup",
    "give up": "abort",
    "go back": "revert",
    "get back": "recover",
    "log in": "login",
    "sign in": "login",
    "look up": "find",
    "find out": "determine",
    "figure out": "determine",
    "how many": "number",
    "how often": "interval",
    "how big": "size",
}

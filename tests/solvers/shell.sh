# Without Python's start, so that budgets can be small. An instance holds a number: `even` solves it at once if
# it is even, and otherwise never; `odd` does the opposite.
read -r number < "$2"
if [ "$1" = features ]; then
    echo "{\"odd\": $((number % 2))}"
    exit
fi
echo "[\"$1\", \"${2##*/}\"]" >> started.log
case "$1$((number % 2))" in
    even0 | odd1) exit 0 ;;
esac
while :; do :; done

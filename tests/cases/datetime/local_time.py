"""Local times around the changes of the clocks, and their text."""
import os
import pickle
import time
from datetime import UTC, date, datetime, timedelta

os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
time.tzset()
print(time.tzname, time.timezone, time.altzone, time.daylight)
for naive in datetime(2021, 3, 14, 2, 30), datetime(2021, 11, 7, 1, 30), datetime(2021, 7, 1, 0, 0, 0, 5):
    for fold in 0, 1:
        moment = naive.replace(fold=fold)
        print(moment.timestamp(), repr(datetime.fromtimestamp(moment.timestamp())), moment.astimezone(), moment.astimezone(UTC))
        assert pickle.loads(pickle.dumps(moment)).fold == fold
    print([time.mktime(naive.timetuple()[:8] + (isdst,)) for isdst in (0, 1)])

summer = time.localtime(1_625_112_000)
print(time.strftime("%a %A %b %B %c|%C %d %D %e %F %g %G %H %I %j %k %l %m %M %p %P %r %R", summer))
print(time.strftime("%s %S %T %u %U %V %w %W %x %X %y %Y %z %Z %% %-d %_m %^a %#Z %6Y %Ey %Q %", summer))
print(date(5, 1, 2).strftime("%Y %F %G"), date(2021, 1, 3).isocalendar(), datetime.fromisoformat("2020-W53-7T24:00+01:30"))
print(timedelta(days=0.5, microseconds=2.5) / 7, -timedelta(1, 1) * 1.5, divmod(timedelta.max, timedelta(hours=7)))
